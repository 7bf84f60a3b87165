# bash reads this in place of the user's start-up files, and so it has to read those itself.
# The functions come first, so that no alias or option of the user's can change them.

__muxlog_token=$MUXD_SHELL_TOKEN
__muxlog_reads=$MUXD_SHELL_READS
builtin unset MUXD_SHELL_TOKEN MUXD_SHELL_READS
builtin export -n __muxlog_token __muxlog_reads

# Only in POSIX mode does a login shell take a file from outside. This undoes all of that mode.
if builtin shopt -qo posix; then
    builtin set +o posix
    builtin shopt -u inherit_errexit 2>/dev/null
    if [[ -n ${MUXD_SHELL_WAS+set} ]]; then ENV=$MUXD_SHELL_WAS; else builtin unset ENV; fi
    builtin unset MUXD_SHELL_WAS
    if [[ ${HISTFILE-} == ~/.sh_history ]]; then HISTFILE=~/.bash_history; fi
    if [[ ${MAILCHECK-} == 600 ]]; then MAILCHECK=60; fi
fi

builtin source "${BASH_SOURCE%/*}/path.sh"

__muxlog_prompt() {
    local status=$? -
    builtin set +aeu
    builtin printf '\e]6973;%s;%s;A\a' "$__muxlog_token" "$status" >/dev/tty
    __muxlog_entries=()
    __muxlog_keep_up
}

# Other hooks may build the prompts afresh each time.
__muxlog_keep_up() {
    __muxlog_mend_path
    if ! builtin shopt -q promptvars || [[ ! -t 9 ]]; then
        PS0=${PS0//"$__muxlog_start"}
    elif [[ $PS0 != *"$__muxlog_start"* ]]; then
        PS0+=$__muxlog_start
    fi
    if [[ $PS1 != *"$__muxlog_prompt_end" && ${PS1@a} != *r* ]]; then
        PS1=${PS1//"$__muxlog_prompt_end"}$__muxlog_prompt_end
    fi
    # A DEBUG trap would take the hook for a command, unless that runs in a subshell. With nowhere
    # to print, `trap` fails if there is one. bash-preexec sets its trap at the first prompt.
    if [[ -n $bash_preexec_imported$__bp_imported ]] || ! builtin trap -p DEBUG >&-; then
        __muxlog_hook=${__muxlog_hook/ __muxlog_prompt;/ (__muxlog_prompt);}
    fi
    PROMPT_COMMAND[6973]=$__muxlog_hook
}

# From bash 5.1, PROMPT_COMMAND is an array, and each element sees the command's own $?, $_ and
# PIPESTATUS. A high index leaves the user's elements as they are.
#
# PS0 sends the start, with the history's last entry, since nothing else has the line. It goes to
# standard error, which the hook has as descriptor 9. A second subshell would double its cost, so
# expansions do the rest. Each of these stands for no text, or for a fixed one, but has an effect:
# - `keep` puts the entry in a variable, in which whatever would end the mark can be replaced;
# - `count` notes which number the history's next entry will have;
# - `mend` puts the hook back, in case PROMPT_COMMAND has been replaced.
__muxlog_install() {
    local status=$? -
    builtin set +aeu
    if (( BASH_VERSINFO * 100 + BASH_VERSINFO[1] < 501 )) ||
        [[ ${PROMPT_COMMAND[*]@a}${PS0@a} == *r* ]]; then
        __muxlog_mend_path
    else
        local entry='__muxlog_entries[__muxlog_counts[1]]' unsent=$'//[\a\e\r\x18\x1a\x1f]/\x7f'
        local last='$({ HISTTIMEFORMAT= builtin history 1; } 2>/dev/null)'
        local keep='${__muxlog_between#"${'$entry:=$last'}"}'
        local count='${__muxlog_hook:0:0*(__muxlog_counts[0]=HISTCMD,++__muxlog_counts[1])}'
        local mend='${__muxlog_hook#"${PROMPT_COMMAND[6973]:=$__muxlog_hook}"}'
        __muxlog_counts=(0 0) __muxlog_entries=() __muxlog_between=$'\x1f'
        __muxlog_prompt_end=$'\001\e]6973;;;B\a\002'
        __muxlog_hook='{ __muxlog_prompt; } 9>&2 2>/dev/null'$count
        __muxlog_start=$'\e]6973;$__muxlog_token;$?;C;${PWD+${PWD'$unsent'}}'$keep
        __muxlog_start+='${'$entry$unsent$'}\x1f${__muxlog_counts[0]}\a'$count$mend
        __muxlog_keep_up
    fi
    builtin unset __muxlog_reads
    builtin unset -f __muxlog_install
    return "$status"
}
builtin declare -ft __muxlog_prompt __muxlog_keep_up __muxlog_install

# A file's last command may fail. With `&&` after it, that cannot end a shell that has `set -e`.
# What the user's tracing or traps would print of this file goes nowhere.
{
    if [[ $__muxlog_reads == profile ]]; then
        if [[ -r /etc/profile ]]; then builtin source /etc/profile && :; fi
        __muxlog_reads=
        for __muxlog_path in ~/.profile ~/.bash_login ~/.bash_profile; do
            if [[ -r $__muxlog_path ]]; then __muxlog_reads=$__muxlog_path; fi
        done
    fi
    if [[ -r $__muxlog_reads ]]; then
        builtin source "$__muxlog_reads" && { :; } &>/dev/null
    fi
    { __muxlog_install && :; } 9>&2 &>/dev/null
}
