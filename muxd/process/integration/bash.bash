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
    if ! builtin shopt -q promptvars; then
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

# PS0 runs this in a subshell. It prints the history's last entry, after a sign that says whether
# that can be a whole command.
__muxlog_last() {
    if builtin shopt -q cmdhist; then builtin printf +; else builtin printf '?'; fi
    if [[ ${HISTTIMEFORMAT+${HISTTIMEFORMAT@a}} == *r* ]]; then
        builtin fc -l -0
    else
        HISTTIMEFORMAT= builtin history 1
    fi
}

# For a standard error that is no terminal, and so must not get the token. The subshell sends
# the mark itself, and has kept in `__muxlog_status` the $? that its own commands have replaced.
__muxlog_send_start() {
    __muxlog_entries[__muxlog_counts[1]]=$(__muxlog_last)
    builtin printf %s "${__muxlog_mark@P}" >/dev/tty
}

# From bash 5.1, PROMPT_COMMAND is an array, and each element sees the command's own $?, $_ and
# PIPESTATUS. A high index leaves the user's elements as they are.
#
# PS0 sends the start, with the history's last entry, since nothing else has the line. A second
# subshell would double its cost, so expansions do the rest. Each stands for no text, but has an
# effect:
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
        local last='$({ __muxlog_status=$?; if [[ -t 9 ]]; then __muxlog_last; '
        last+='else __muxlog_send_start; fi; } 9>&2 2>/dev/null)'
        local keep='${__muxlog_sign#"${__muxlog_sign#"${'$entry:=$last'}"}"}'
        local count='${__muxlog_hook:0:0*(__muxlog_counts[0]=HISTCMD,++__muxlog_counts[1])}'
        local mend='${__muxlog_hook#"${PROMPT_COMMAND[6973]:=$__muxlog_hook}"}'
        __muxlog_counts=(0 0) __muxlog_entries=() __muxlog_sign=.
        __muxlog_prompt_end=$'\001\e]6973;;;B\a\002'
        __muxlog_hook='{ __muxlog_prompt; } 2>/dev/null'$count
        __muxlog_mark=$'\e]6973;$__muxlog_token;${__muxlog_status-$?};C;'
        __muxlog_mark+='${PWD+${PWD'$unsent$'}}\x1f${'$entry$unsent$'}\x1f${__muxlog_counts[0]}\a'
        __muxlog_start=$keep'${'$entry:+$__muxlog_mark}$count$mend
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
    { __muxlog_install && :; } &>/dev/null
}
