# Read as $ENV, which a POSIX shell does last. The user's own $ENV takes its place again.
. "${ENV%/*}/path.sh"
if [ -n "${MUXD_SHELL_WAS+set}" ]; then
    ENV=$MUXD_SHELL_WAS
    unset MUXD_SHELL_WAS
    eval "__muxlog_path=\"$ENV\""
    if [ -r "$__muxlog_path" ]; then . "$__muxlog_path"; fi
else
    unset ENV
fi
__muxlog_mend_path
unset -f __muxlog_mend_path
unset __muxlog_bin __muxlog_path
