"""The options of the `muxd` command."""

from muxproto.commands.arguments import FLAG, TEXT, Arg, Command

MUXD = Command(
    "muxd",
    "Run the server in the foreground. muxctl starts one by itself when it needs to",
    Arg("socket", "-S --socket PATH", TEXT, "the socket (default: $MUXD_SOCKET, or the user's)"),
    Arg("config", "--config FILE", TEXT, "the settings (default: ~/.config/muxd/config.toml)"),
    Arg("tmux", "--tmux", FLAG, "as with 'tmux = true' in the settings"),
    Arg("tmux_files", "--tmux-file FILE", TEXT, "read this in place of .tmux.conf", many=True),
    Arg("no_save", "--no-save", FLAG, "as with 'save_sessions = false' in the settings"),
    Arg("console", "--console [PATH]", TEXT, "publish a control console for serial tools"),
    Arg("daemon", "--daemon", FLAG, "go into the background once serving; log to SOCKET.log"),
    Arg("version", "--version", FLAG, "print the version"),
    Arg("help", "-h --help", FLAG, "print this help"),
    examples=["muxd", "muxd -S ~/trial.sock"],
)
