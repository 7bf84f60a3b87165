"""The typed messages. docs/contributing/protocol.md says when each is sent. No I/O happens here.

Every field has a default and unknown fields are ignored, so releases can differ. A field's
default also fixes its type; a default of None accepts anything.
"""

from __future__ import annotations

from muxproto.wire.errors import ProtocolError
from muxproto.wire.framing import pack
from muxproto.wire.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OLDEST_PROTOCOL = 1
# The feature by which a connection's requests and answers outlast its link.
HELD = "held"
# For how long. Users are promised a minute, and the rest is for a pause and a login.
HELD_SECONDS = 75.0
# The feature by which a server limits a connection to the `grant` in its hello.
GRANTS = "grants"
# The feature by which `output` is lines of JSON with rows of text, in place of escape sequences.
ROWS = "rows"
# The feature by which a server limits a connection to what the `guest` in its hello was given.
GUESTS = "guests"
# How many bytes of input a client may have sent and not yet seen acknowledged.
INPUT_CREDIT = 256 << 10


class Message(Record):
    """A record that is a whole frame. Its `type` is the class's name in snake case."""


class Caller(Record):
    """Where a request comes from. Travels inside a Request."""

    cwd: bytes = b""
    env: dict[bytes, bytes] = {}
    umask: int = 0o022
    pane: str = ""
    cols: int = 0
    rows: int = 0
    cell_width: int = 0
    cell_height: int = 0
    terminal: str = ""
    terminal_id: str = ""
    host: str = ""
    python: bytes = b""
    hook_depth: int = 0
    pid: int = 0


class Resumption(Record):
    """Where an attached client was when it lost its server. The `resume` of an attach."""

    client: str = ""
    mark: Any = None
    overdrawn: bool = False
    undone: bool = False
    input: int = 0
    prefix_pending: bool = False
    paste_tail: bytes = b""
    pasting: bool = False
    seen: Any = None


class RelayOptions(Record):
    """How a relay is to reach its server. The `relay` of a hello.

    With `rescues`, a keeper that has no server is offered `python`, or else the relay's own.
    """

    start: bool = False
    patience: float = 5.0
    rescues: bool = False
    python: bytes = b""


class Hello(Message):
    """The client's first message: the protocol versions and features that it knows.

    To take up a held connection, it names that one, and counts the `answers` that it has had.
    A launcher adds the `words` of a command line for its `program`, and their `caller`.
    """

    version: int = 0
    oldest: int = 1
    features: list[str] = []
    held: str = ""
    answers: int = 0
    relay: dict[str, Any] = {}
    grant: dict[str, Any] = {}
    guest: dict[str, Any] = {}
    program: str = ""
    words: list[bytes] = []
    in_foreground: bool = False
    caller: dict[str, Any] = {}


class Welcome(Message):
    """The server's answer to a hello: what the two will speak, and who it is."""

    version: int = 0
    features: list[str] = []
    release: str = ""
    client: str = ""
    instance: str = ""
    requests: int = 0


class Confirm(Message):
    """The client has had so many answers on a held connection, so they need not be kept."""

    answers: int = 0


class Heartbeat(Message):
    """The link between a client and a relay still works."""


class Closed(Message):
    """A relay's connection to its server has ended, or with a `code` could not be made.

    If there is no server, `saved` has the rows of `list --saved`.
    """

    code: str = ""
    message: str = ""
    saved: list[Any] = []


class Request(Message):
    """Asks for a command to be run."""

    id: int = 0
    command: str = ""
    args: dict[str, Any] = {}
    caller: dict[str, Any] = {}
    resume: Any = None


class Cancel(Message):
    """Withdraws a request that is still running."""

    id: int = 0


class Chunk(Message):
    """Part of a request's output. `mark` is where to resume it if the server is replaced."""

    id: int = 0
    data: bytes = b""
    mark: Any = None
    notice: str = ""


class WantInput(Message):
    """A request is ready for more of its caller's standard input."""

    id: int = 0
    serial: int = 0


class StandardInput(Message):
    """The answer to the `want_input` with this `serial`. No `data` means the end."""

    id: int = 0
    serial: int = 0
    data: bytes = b""


class Result(Message):
    """A request has succeeded."""

    id: int = 0
    value: Any = None


class Failure(Message):
    """A request has failed, or with no `id` the whole connection."""

    id: int = 0
    code: str = "failed"
    message: str = ""
    detail: str = ""


class Printed(Message):
    """All that a launcher is to print, or nothing if the full client must take over.

    `data` is the exit status in one byte, and then parts: a descriptor in one byte, a length in
    four, and the text.
    """

    data: bytes = b""


class Restarting(Message):
    """The server is being upgraded, so requests that have had no answer may be sent again."""


class Input(Message):
    """Bytes from the client's terminal, and their place in all that it has sent.

    `seen` is the token of the last `Focus` that the client had when they were typed.
    """

    offset: int = 0
    data: bytes = b""
    seen: Any = None


class Focus(Message):
    """The client's keys have a new destination, for which this `token` stands."""

    token: Any = None


class InputAck(Message):
    """The client need no longer keep its input before this offset."""

    offset: int = 0


class Output(Message):
    """Bytes for the client's terminal, with what undoes their modes and a `mark` to resume by.

    The server has `written` so many of them itself, if the client has shared its terminal. If
    they end `mid_sequence`, the client must write nothing of its own before the next.
    """

    data: bytes = b""
    undo: bytes = b""
    mark: Any = None
    written: int = 0
    mid_sequence: bool = False


class CursorRow(Message):
    """The row on which the client may predict echo, until the next output. No `runs` means none.

    It reflects the `input` before that offset. muxproto.ui.edited_row reads it.
    """

    input: int = 0
    runs: list[Any] = []
    columns: list[int] = []
    pen: str = ""


class Elsewhere(Message):
    """The client follows other hosts, on which so many panes need the user."""

    waiting: int = 0


class SidebarRoom(Message):
    """The client may draw on these blank rows at the left edge, until the next such message."""

    top: int = 0
    cols: int = 0
    rows: int = 0


class ShareTerminal(Message):
    """Comes with a descriptor of the client's terminal, unless a relay has dropped that."""


class OutputAck(Message):
    """The terminal has taken so many more bytes."""

    count: int = 0


class Resize(Message):
    """The client's terminal has a new size."""

    cols: int = 0
    rows: int = 0


class Report(Message):
    """What the client's terminal said of its colours, keyboard, name, cells and images.

    Sizes are in pixels, and 0 if unknown. With no `sixel_colors` it shows no sixel.
    """

    foreground: int = -1
    background: int = -1
    kitty_keyboard: bool = False
    theme: str = ""
    version: str = ""
    cell_width: int = 0
    cell_height: int = 0
    kitty_graphics: bool = False
    sixel_colors: int = 0
    sixel_width: int = 0
    sixel_height: int = 0


class AskClipboard(Message):
    """The client should ask its terminal for the clipboard."""


class Clipboard(Message):
    """The terminal's answer to that, in base64."""

    data: bytes = b""


class OfferCommands(Message):
    """The client would obey `Lock`, and all of `End`, from a server on its own machine."""


class SameMachine(Message):
    """The server's answer to that. `secret` is what the lock file beside its socket holds."""

    secret: bytes = b""


class Lock(Message):
    """The client should hide the session until this shell line, which it runs, has ended."""

    line: bytes = b""


class Detach(Message):
    """The client is leaving for good."""


class Suspend(Message):
    """The client has given its terminal back to the shell for a while, or is drawing a list."""


class Continue(Message):
    """The client has its terminal again. The server echoes this before it repaints.

    With a `mark`, only the client has used the terminal meanwhile, on the alternate screen.
    """

    cols: int = 0
    rows: int = 0
    mark: Any = None


class Bindings(Message):
    """The keys that the client must recognise by itself, and those whose `lists` it may draw."""

    prefix: str = "C-b"
    prefix2: str = ""
    detach: list[str] = ["d"]
    suspend: list[str] = ["C-z"]
    lists: dict[str, str] = {}
    knows_no_key: bool = False
    detach_if_stuck: list[str] = []
    # In milliseconds.
    escape_time: int = 5
    prefix_timeout: int = 0
    # For the notifications that the client writes itself.
    notify_with: str = "auto"


class End(Message):
    """The attachment is over. The client may be asked to `hang_up` its parent, or to run `then`."""

    reason: str = ""
    message: str = ""
    status: int = 0
    hang_up: bool = False
    then: list[bytes] = []


TYPE_NAMES = {
    cls: "".join(f"_{c.lower()}" if c.isupper() else c for c in cls.__name__)[1:]
    for cls in Message.__subclasses__()
}
_CLASSES = {name: cls for cls, name in TYPE_NAMES.items()}


def is_too_old(features: list[str]) -> bool:
    """Whether these are the features of release 0.1.0, with which no later one works."""
    return features == ["resume"]


def encode(message: Message) -> bytes:
    return pack({"type": TYPE_NAMES[type(message)], **message.__dict__})


def decode(fields: dict[str, Any]) -> Message | None:
    """The message in a frame, or None if its type is one that a later release added."""
    name = fields.get("type")
    if not isinstance(name, str):
        raise ProtocolError("a message has no type")
    cls = _CLASSES.get(name)
    return cls.from_wire(fields) if cls else None
