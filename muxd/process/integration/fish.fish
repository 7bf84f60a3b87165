# fish reads this after the user's own files.
set --global --unexport __muxlog_token $MUXD_SHELL_TOKEN
set --global __muxlog_bin $MUXD_SOCKET.bin
set --erase MUXD_SHELL_TOKEN

function __muxlog_mark
    builtin printf '\e]6973;%s;%s\a' $__muxlog_token $argv >/dev/tty
end

function __muxlog_started --on-event fish_preexec
    set --local line (string sub --length 8193 -- $argv[1] | string collect --no-trim-newlines)
    string match --quiet -- ' *' $argv[1]; and set line ' '
    set --local texts (string escape --style=url -- $PWD $line)
    __muxlog_mark ";C;$texts[1];;"(string replace --regex '%0A$' '' -- $texts[2])
end

function __muxlog_ended --on-event fish_postexec
    __muxlog_mark "$status;D"
end

function __muxlog_prompt --on-event fish_prompt
    __muxlog_mark ';A'
    if test "$PATH" != "$__muxlog_path"
        if set --query MUXD_TMUX; and test "$MUXD_TMUX/tmux" != (command --search tmux; or echo)
            set --global PATH $MUXD_TMUX $PATH
        end
        command --query muxctl; or set --global PATH $PATH $__muxlog_bin
        set --global __muxlog_path "$PATH"
    end
end
