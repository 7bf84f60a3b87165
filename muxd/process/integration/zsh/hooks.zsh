typeset -g +x __muxlog_token=$MUXD_SHELL_TOKEN
unset MUXD_SHELL_TOKEN
source ${0:h:h}/path.sh

__muxlog_started() {
    local unsent=$'[\a\e\r\x18\x1a\x1f]' bad=$'\x7f'
    builtin printf '\e]6973;%s;;C;%s\x1f%s\a' $__muxlog_token \
        "${PWD//$~unsent/$bad}" "${${1[1,8193]}//$~unsent/$bad}" >/dev/tty
    # Before any hook runs, zsh prints a sign where the output has left off. The end is marked
    # in front of that sign, for as long as the command runs.
    if [[ ${(t)PROMPT_EOL_MARK} != *readonly* ]]; then
        __muxlog_sign_was=${(t)PROMPT_EOL_MARK}
        typeset -g +x PROMPT_EOL_MARK=$__muxlog_end${PROMPT_EOL_MARK-$__muxlog_usual_sign}
    fi
}

__muxlog_prompt() {
    builtin printf '\e]6973;%s;%s;A\a' $__muxlog_token $? >/dev/tty
    __muxlog_keep_up
}

# A command may have replaced the lists of hooks, as reading a start-up file again can.
__muxlog_line_read() {
    (( ${preexec_functions[(I)__muxlog_started]} )) || __muxlog_keep_up
    return 0
}

__muxlog_keep_up() {
    if [[ $PROMPT_EOL_MARK == "$__muxlog_end$__muxlog_usual_sign" && -z $__muxlog_sign_was ]]; then
        unset PROMPT_EOL_MARK
    elif [[ $PROMPT_EOL_MARK == *"$__muxlog_end"* ]]; then
        PROMPT_EOL_MARK=${PROMPT_EOL_MARK//"$__muxlog_end"}
        if [[ $__muxlog_sign_was == *export* ]]; then export PROMPT_EOL_MARK; fi
    fi
    __muxlog_mend_path
    # Each comes last, so that what other hooks print is no part of a command's output.
    precmd_functions=(${precmd_functions:#__muxlog_prompt} __muxlog_prompt)
    preexec_functions=(${preexec_functions:#__muxlog_started} __muxlog_started)
    zshaddhistory_functions=(${zshaddhistory_functions:#__muxlog_line_read} __muxlog_line_read)
}

typeset -g __muxlog_end=$'%{\e]6973;'$__muxlog_token$';%?;D\a%}' __muxlog_usual_sign='%B%S%#%s%b'
# A start-up file may replace the lists of hooks. What is scheduled runs at the first prompt.
if zmodload zsh/sched 2>/dev/null; then
    sched +0 __muxlog_prompt
else
    precmd_functions+=(__muxlog_prompt)
fi
