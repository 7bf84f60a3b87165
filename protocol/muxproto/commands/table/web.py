"""The commands of muxd/features/web/, and muxctl's own for the web page."""

from muxproto.commands.arguments import FLAG, NUMBER, PATH, TEXT, Arg, Command
from muxproto.commands.rights import WATCH
from muxproto.commands.table.common import DURATION, JSON, REQUIRED_TARGET

# "muxd" on a phone's keypad.
DEFAULT_ADDRESS = "127.0.0.1:6893"

_AFTER = Arg("after", "--after MARK", TEXT, "wait until the answer differs from the one with this")

COMMANDS = [
    Command(
        "web",
        "Serve the web page, and print a link that logs in",
        Arg(
            "listen", "--listen ADDRESS:PORT", TEXT, f"default: {DEFAULT_ADDRESS}; port 0 picks one"
        ),
        Arg("url", "--url URL", TEXT, "the address that browsers use, if that is another"),
        Arg("cert", "--cert FILE", PATH, "serve HTTPS with this certificate, in PEM"),
        Arg("key", "--key FILE", PATH, "its private key, if that is in another file"),
        Arg("encrypted", "--already-encrypted", FLAG, "a VPN or a proxy encrypts the connection"),
        examples=["web", "web --url https://desk.example.ts.net"],
        needs="muxctl",
    ),
    Command("web-login", "Print another link that logs in to the web page", needs="muxctl"),
    Command("web-logins", "List the browsers that are logged in", JSON, needs="muxctl"),
    Command(
        "web-logout",
        "Log a browser out, and cut it off",
        Arg("id", "ID", TEXT, "from web-logins"),
        Arg("every", "--all", FLAG, "every browser, and the links that are still unused"),
        either=("id", "every"),
        needs="muxctl",
    ),
    Command(
        "share",
        "Print a link by which a guest watches a session in a browser",
        Arg("session", "SESSION", TEXT, "the session (default: the one that this runs in)"),
        Arg("write", "--write", FLAG, "let the guest type, and so do all that you can"),
        Arg("seconds", "--for TIME", DURATION, "how long it works (default: 1h)", noun="time"),
        JSON,
        examples=["share main", "share main --write --for 20m"],
        prints="url",
    ),
    Command("shares", "List the links for guests, and who is using them", JSON, resumes=True),
    Command(
        "unshare",
        "End a link, and cut its guests off",
        Arg(
            "which", "ID", TEXT, "from shares, or a session for all of its (default: the only one)"
        ),
        Arg("every", "--all", FLAG, "every link"),
        exclusive=("which", "every"),
    ),
    Command(
        "summary",
        "Print the panes by urgency, with their last lines and commands, as JSON",
        _AFTER,
        resumes=True,
        right=WATCH,
    ),
    Command(
        "lines",
        "Print a pane's last lines, unwrapped and with their styles, as JSON",
        REQUIRED_TARGET,
        Arg("start", "--from LINE", NUMBER, "leave out the lines before this one"),
        Arg("before", "--before LINE", NUMBER, "the last lines before this one"),
        _AFTER,
        exclusive=("start", "before"),
        resumes=True,
        right=WATCH,
    ),
    Command(
        "web-address",
        "Tell the server where the web page is for as long as this runs, as 'web' does",
        Arg("url", "URL", TEXT, "the page's address", required=True),
        resumes=True,
    ),
]
