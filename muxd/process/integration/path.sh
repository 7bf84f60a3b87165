# A start-up file may replace PATH, as Debian's /etc/profile does, or put the real tmux first.
__muxlog_bin=${MUXD_SOCKET-}.bin
__muxlog_mend_path() {
    if [ "${PATH-}" = "${__muxlog_path-}" ]; then return; fi
    if [ -n "${MUXD_TMUX-}" ]; then
        __muxlog_path=${PATH-}:
        until [ -z "$__muxlog_path" ] || [ -x "${__muxlog_path%%:*}/tmux" ]; do
            __muxlog_path=${__muxlog_path#*:}
        done
        [ "${__muxlog_path%%:*}" = "$MUXD_TMUX" ] || PATH=$MUXD_TMUX${PATH:+:$PATH}
    fi
    command -v muxctl >/dev/null || PATH=${PATH:+$PATH:}$__muxlog_bin
    __muxlog_path=$PATH
}
