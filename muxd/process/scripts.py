"""For each kind of shell, the script that runs one command as if it had been typed.

A script prints a boundary (an OSC of muxd's own) before the command, and one with its status after.
An interrupt abandons a sourced file, so something that runs regardless prints the second one too.
Each script also takes the line that sourced it out of the history, since its file is deleted.

The hard part is `set -e` and the ERR trap. `test -e nope && echo found` fails without setting
either off, but an `eval` of that line is a plain command that failed, and would.
"""

_POSIX_NAMES = b" ".join(
    b"__muxd_" + name for name in b"boundary hook undo status end options line whole".split()
)

# - Under `set -a`, dash marks even a variable that it unsets as exported, so each is unset anew.
# - Tracing is off, or goes nowhere, around the script's own lines.
# - In bash, `builtin eval ... && :` excuses the eval and not what is inside it.
# - Other shells would excuse both. There a last line keeps the status and lets the eval succeed,
#   unless the command is unfinished and would swallow that line. An empty line before it ends a
#   command whose last character is a backslash.
# - An unclosed quote or `$(` leaves the parser of bash 5.2 in a state that misreads the next line
#   or corrupts its heap. So the ending is parsed beforehand, and a harmless syntax error resets it.
POSIX = rb"""{ __muxd_set=$-; set +va; } 2>/dev/null
{
    unset @NAMES@
    __muxd_options=$__muxd_set; unset __muxd_set
    __muxd_boundary='@BOUNDARY@' __muxd_line=@LINE@ __muxd_whole=
    if [ -n "${BASH_VERSION-}" ]; then
        __muxd_hook=$(HISTTIMEFORMAT= builtin history 1)
        case $__muxd_hook in *.@TOKEN@*) builtin history -d "$((${__muxd_hook%%[!0-9 ]*}))" || :
        esac
        __muxd_hook='{ eval "${__muxd_end-}"; } 2>/dev/null;'
        __muxd_undo='PROMPT_COMMAND=${PROMPT_COMMAND//"$__muxd_hook"/}'
        PROMPT_COMMAND=$__muxd_hook${PROMPT_COMMAND-}
    else
        __muxd_hook='${__muxd_boundary:+$__muxd_boundary$?@BEL@}'
        __muxd_undo='while [ "${PS1#*"$__muxd_hook"}" != "$PS1" ]; do
            PS1=${PS1%%"$__muxd_hook"*}${PS1#*"$__muxd_hook"}; done'
        PS1=$__muxd_hook${PS1-}
        (eval "exit 0; { :;$__muxd_line
            }") && __muxd_whole="$__muxd_line

            { __muxd_status=\$?; } 2>/dev/null"
        case $__muxd_whole in ?*)
            case $- in *x*) set +x; __muxd_whole="set -x;$__muxd_whole"; esac
        esac
    fi
    __muxd_end='command printf "%s%s\a" "$__muxd_boundary" "${__muxd_status-$?}" >/dev/tty
        eval "$__muxd_undo"; unset @NAMES@'
    case $__muxd_options in *a*) set -a; esac
} 2>/dev/null
{
    {
        command printf '%s\a' "$__muxd_boundary" >/dev/tty
        case $__muxd_options in *v*) set -v; esac
    } 2>/dev/null
    if { [ -n "${BASH_VERSION-}" ]; } 2>/dev/null; then
        builtin eval @LINE@ && { :; } 2>/dev/null
    elif { [ -n "$__muxd_whole" ]; } 2>/dev/null; then
        command eval "$__muxd_whole"
    else
        command eval @LINE@ && :
    fi
    { __muxd_status=${__muxd_status-$?}; command eval ')' || :; eval "${__muxd_end-}"; } 2>/dev/null
}
""".replace(b"@NAMES@", _POSIX_NAMES)

# - zsh cannot delete an entry of its history. The first time, the history is written out without
#   the typed line, and read back into so little room that the command pushes that line out. A hook
#   keeps later ones out. It refuses a line by failing, which under `set -e` only a negation may do.
# - The command is parsed as a function's body to learn whether it is whole. An `exit` in a
#   subshell, as above, would append the session's history to its file once more.
# - Each closing brace starts a command, as `emulate sh` requires.
ZSH = rb"""{ __muxd_verbose=${options[verbose]}; unsetopt verbose; } 2>/dev/null
{
    () {
        emulate -L zsh
        setopt extended_history
        typeset -ga zshaddhistory_functions
        local hooked=${(M)zshaddhistory_functions:#__muxd_history} size=$HISTSIZE count=${#history}
        __muxd_history() { ! [[ $1 == " . \$'"*.????????????\'$'\n' ]]; }
        [[ -n $hooked ]] || zshaddhistory_functions+=(__muxd_history)
        if [[ -z $hooked && ! -o hist_ignore_space ]]; then
            local HISTORY_IGNORE='*.@TOKEN@*'
            [[ -z $HISTFILE ]] || fc -AI
            local SAVEHIST=$size
            fc -W @FILE@.history && HISTSIZE=1 && HISTSIZE=$((count + 1)) && fc -R @FILE@.history
            command rm -f @FILE@.history
        fi
        print -sr -- ${1# }
        HISTSIZE=$size
    } @LINE@ || :
    __muxd_line=@LINE@
    (
        functions[__muxd_parsed]="if :; then :;$__muxd_line"$'\n\nfi'
        (( ${+functions[__muxd_parsed]} ))
    ) && __muxd_whole=yes
    typeset -g +x __muxd_verbose __muxd_line ${__muxd_whole:+__muxd_whole}
} 2>/dev/null
{
    { builtin printf '@BOUNDARY@\a'; options[verbose]=$__muxd_verbose; } >>/dev/tty 2>/dev/null
    if (( ${+__muxd_whole} )); then
        eval "$__muxd_line"$'\n\n__muxd_status=$?'
    else
        eval "$__muxd_line" && :
    fi
} always {
    {
        builtin printf '@BOUNDARY@%s\a' ${__muxd_status-$?}
        unset __muxd_verbose __muxd_line __muxd_whole __muxd_status
    } >>/dev/tty 2>/dev/null
}"""

FISH = rb"""
function __muxd_end --on-event fish_postexec
    builtin printf '@BOUNDARY@%s\a' $status >/dev/tty
    functions --erase __muxd_end
    builtin history delete --exact --case-sensitive -- @TYPED@
    set --erase __muxd_jobs; and status job-control interactive
end
# As at the prompt, each job gets a process group, which is what a time-out signals.
status is-interactive-job-control; and set --global __muxd_jobs; and status job-control full
builtin printf '@BOUNDARY@\a' >/dev/tty
eval @LINE@
"""
