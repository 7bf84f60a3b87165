"""The sieve's rules for operating system commands (OSC). No I/O happens here.

What is relayed to a terminal must not make it read a file or send a reply: the file would be the
user's, and the reply would be typed into whichever pane has the focus by then.
"""

import re

from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.reports import SUPPORTED
from muxd.screen.answers import CELL_SIZE_QUERY
from muxd.screen.repaint import set_title

OWN_MARK = b"6973"  # the number of muxd's own OSC

# The icon's title, and the directory.
_SHOWN = re.compile(rb"[17](?:;.*)?|9;9;.*")
_CLIPBOARD = re.compile(rb"52;[cpqs0-7]*;[\w+/=]*")
# The variables that a terminal's own config can read.
_EFFECTS = re.compile(rb"1337;SetUserVar=[^=;]+=[\w+/=]*")
_FOR_ITERM2 = re.compile(
    rb"1337;(?:AddAnnotation|AddHiddenAnnotation|ClearScrollback|CurrentDir|CursorShape"
    rb"|HighlightCursorLine|RemoteHost|RequestAttention|SetBadgeFormat|SetColors|SetMark"
    rb"|ShellIntegrationVersion)(?:=.*)?"
)
_NOTIFICATIONS = re.compile(rb"9;(?!\d+(?:;|$)).*|99;[^;]*;.*|777;notify;.*")
# It comes back as input, so it may hold nothing that a shell would act on.
_NOTIFICATION_ID = re.compile(rb"i=[\w+.-]{1,256}")
_PROGRESS = re.compile(rb"9;4(?:;.*)?")
_POINTER = re.compile(rb"[=>]?([\w,-]*)|<.*")
_COLORS = {b"4": "palette", b"104": "palette"} | {
    b"%d" % (base + number): f"color{number}" for base in (0, 100) for number in (10, 11, 12)
}


def osc_pieces(body: bytes, terminator: bytes) -> list[Piece]:
    """What becomes of one OSC. `body` is all between the bracket and the terminator."""

    def piece(kind: PieceKind, body: bytes, setting: str = "", *options: str) -> Piece:
        return Piece(kind, b"\x1b]" + body + terminator, setting, options)

    number, _, rest = body.partition(b";")
    if number == b"8" and b";" in rest:
        return [piece(PieceKind.SHOWN, body, "link")]
    if body in (b"0;", b"2;"):  # in the one spelling that brings a terminal's own title back
        return [Piece(PieceKind.SHOWN, set_title("").encode(), options=("allow_set_title",))]
    if number in (b"0", b"2"):
        return [piece(PieceKind.SHOWN, body, "", "allow_set_title")]
    if number == b"52" and rest.endswith(b";?"):
        return [Piece(PieceKind.CLIPBOARD_QUERY, terminator, options=("clipboard_to_program",))]
    if _CLIPBOARD.fullmatch(body):
        return [piece(PieceKind.EFFECT, body, "", "set_clipboard")]
    if body == CELL_SIZE_QUERY:
        return [piece(PieceKind.QUERY, body)]
    if _FOR_ITERM2.fullmatch(body):
        return [piece(PieceKind.FOR_ITERM2, body)]
    if _SHOWN.fullmatch(body):
        return [piece(PieceKind.SHOWN, body)]
    if number in (b"133", b"633"):
        return [piece(PieceKind.COMMAND_MARK, body)]
    if number == b"7501":
        return [
            piece(PieceKind.ANSWER, SUPPORTED) if rest == b"?" else piece(PieceKind.STATUS, body)
        ]
    if number == b"66" and (text := rest.partition(b";")[2]):  # text at another size
        return [Piece(PieceKind.SHOWN, text)]
    if number in _COLORS:
        return [
            piece(PieceKind.QUERY, command + color)
            if b"?" in color
            else piece(PieceKind.SHOWN, command + color, _COLORS[command])
            for command, color in _each_color(number, rest)
        ]
    if _PROGRESS.fullmatch(body):
        return [piece(PieceKind.EFFECT, body, "progress")]
    if number == b"22" and (pointer := _POINTER.fullmatch(rest)):
        # A push is sent as a plain change and a pop as a reset, so that one reset undoes them all.
        return [
            piece(PieceKind.EFFECT, b"22;" + (pointer[1] or b"").rpartition(b",")[2], "pointer")
        ]
    if number == b"99" and b"p=?" in (options := rest.partition(b";")[0].split(b":")):
        id = next(filter(_NOTIFICATION_ID.fullmatch, options), b"i=0")
        return [piece(PieceKind.ANSWER, b"99;%s:p=?;o=always:p=title,body,?" % id)]
    if _NOTIFICATIONS.fullmatch(body):
        return [piece(PieceKind.NOTIFICATION, body)]
    return [piece(PieceKind.EFFECT, body)] if _EFFECTS.fullmatch(body) else []


def _each_color(number: bytes, rest: bytes) -> list[tuple[bytes, bytes]]:
    """One OSC may set some colours and ask for others. Each as a number, and what follows that."""
    fields = rest.split(b";")
    if number == b"4":
        return [(number, b";%s;%s" % pair) for pair in zip(fields[::2], fields[1::2], strict=False)]
    if int(number) > 100:
        return [(number, rest and b";" + rest)]
    successive = zip(range(int(number), 13), fields, strict=False)
    return [(b"%d" % command, b";" + color) for command, color in successive if color]
