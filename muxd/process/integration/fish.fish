# fish reads this after the user's own files.
set --global --unexport __muxlog_token $MUXD_SHELL_TOKEN
set --global __muxlog_bin $MUXD_SOCKET.bin
set --erase MUXD_SHELL_TOKEN

function __muxlog_mark
    builtin printf '\e]6973;%s;%s\a' $__muxlog_token $argv >/dev/tty
end

function __muxlog_started --on-event fish_preexec
    set --local unsent '[\a\e\r\x18\x1a\x1f]'
    set --local cwd (string replace --all --regex $unsent \x7f -- $PWD | string collect)
    set --local line (string replace --all --regex $unsent \x7f -- $argv[1] | string collect)
    __muxlog_mark ";C;$cwd"\x1f"$line"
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
