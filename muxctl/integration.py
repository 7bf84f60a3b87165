"""For each shell, a script that marks its prompts and commands with OSC 133.

A marks the start of a prompt, C that of a command's output, and D its end, with the exit status.
Each script may be loaded twice, and does nothing in a shell that is not interactive.
"""

SCRIPTS = {
    # The first hook sees the command's status, and hands it on to the user's own. The last runs
    # after any that builds PS1 afresh. A line end parts them, since the user's may end in `;`.
    "bash": r"""__muxd_ended() {
    local status=$?
    printf '\e]133;D;%s\a' "$status"
    return "$status"
}
__muxd_prompt() {
    local status=$?
    [[ ${PS1-} == *'133;A'* ]] || PS1='\[\e]133;A\a\]'${PS1-}
    [[ ${PS0-} == *'133;C'* ]] || PS0=${PS0-}'\e]133;C\a'
    return "$status"
}
if [[ $- == *i* && ${PROMPT_COMMAND-} != *__muxd_ended* ]]; then
    PROMPT_COMMAND=$'__muxd_ended\n'${PROMPT_COMMAND-}$'\n__muxd_prompt'
    export -n PROMPT_COMMAND
fi
""",
    "zsh": r"""__muxd_ended() {
    printf '\e]133;D;%s\a' $?
    [[ $PS1 == *'133;A'* ]] || PS1=$'%{\e]133;A\a%}'$PS1
}
__muxd_started() { printf '\e]133;C\a' }
if [[ -o interactive ]]; then
    autoload -Uz add-zsh-hook
    add-zsh-hook precmd __muxd_ended
    add-zsh-hook preexec __muxd_started
fi
""",
    # From version 4, fish sends the marks by itself.
    "fish": r"""if status is-interactive; and string match --quiet '3.*' $version
    function __muxd_prompt --on-event fish_prompt
        printf '\e]133;A\a'
    end
    function __muxd_started --on-event fish_preexec
        printf '\e]133;C\a'
    end
    function __muxd_ended --on-event fish_postexec
        printf '\e]133;D;%s\a' $status
    end
end
""",
}
