# zsh reads this because ZDOTDIR leads here. That is put back, so the rest of its start is as ever.
if [[ -n ${MUXD_SHELL_WAS+set} ]]; then ZDOTDIR=$MUXD_SHELL_WAS; else 'unset' ZDOTDIR; fi
'unset' MUXD_SHELL_WAS
# The functions that are defined this way keep these options, whatever the user sets later.
'emulate' -R zsh -o no_aliases -o no_xtrace -c "source ${(q)${(%):-%x}:h}/hooks.zsh"
if [[ -f ${ZDOTDIR-$HOME}/.zshenv && -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
    'builtin' 'source' "${ZDOTDIR-$HOME}/.zshenv"
fi
