"""The options of `muxctl` itself, which come before the command."""

from muxproto.commands.arguments import FLAG, PATH, TEXT, Arg
from muxproto.wire.errors import UsageError

SOCKET = Arg(
    "socket",
    "-S --socket PATH",
    PATH,
    "the server's socket (default: $MUXD_SOCKET, or the user's own)",
)
HOST = Arg("host", "-H --host HOST", TEXT, "use the server of this host, through ssh")
_FAR_MUXCTL = Arg("far_muxctl", "--far-muxctl PATH", PATH, "where muxctl is on that host")
_VALUED = (SOCKET, HOST, _FAR_MUXCTL)
OPTIONS = [
    *_VALUED,
    Arg("version", "-V --version", FLAG, "print the version"),
    Arg("help", "-h --help", FLAG, "list the commands; after a command, explain it"),
]


def take_options(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The values that the first words give, as `Client` takes them, and the words that are left."""
    given = {}
    while words:
        word, *rest = words
        flag, joined, value = (
            word.partition("=") if word[:2] == "--" else (word[:2], word[2:], word[2:])
        )
        if (option := next((each for each in _VALUED if flag in each.flags), None)) is None:
            break
        if not (joined or rest):
            raise UsageError(f"{flag} needs a {option.metavar.lower()}: see 'muxctl --help'")
        given[option.name], words = (value, rest) if joined else (rest[0], rest[1:])
    return given, words
