"""Decides where each piece of a program's output may go. No I/O happens here.

It is an allow-list. One pattern skips over text and the everyday sequences; what it stops at is
looked at alone, and dropped unless it is known. Output is cut only between whole sequences and
characters, so dropping one can never join its neighbours into another.
"""

import codecs
import re

from muxd.pane.osc import OWN_MARK, osc_pieces
from muxd.pane.pieces import CURSOR_POSITION, IMAGE_GOES_ON, Piece, PieceKind
from muxd.screen.clearing import COLUMN_MODE, ERASE_SCREEN
from muxd.screen.rewrites import FULL_RESET, REWRITTEN_MODES, SERVED_MODES, SOFT_RESET
from muxproto.ui.modes import CLUSTERS, OFF_AT_FIRST

MAX_STRING = 4096
MAX_CLIPBOARD = 512 << 10
ENTERS_ALTERNATE = (b"\x1b[?1049h", b"\x1b[?1047h", b"\x1b[?47h")
MAX_REPEAT = 1000  # a huge repeat count stalls the engine
# Sized text and a notification may fill a whole string, after their options.
_LIMITS = dict.fromkeys((b"]66", b"]9", b"]99", b"]777"), 2 * MAX_STRING)
_LIMITS |= dict.fromkeys((b"]52", b"]" + OWN_MARK), MAX_CLIPBOARD)

_COMMONEST = rb"\[[0-9;:]{0,96}+[m@A-HKX`dfrsu]"
# The commonest sequences have a test to themselves, which is quicker than one with alternatives.
_UNUSUAL = re.compile(
    rb"\x1b(?!%s)"
    rb"(?!\[(?:(?!0)[0-9;:]{0,96}+[IPSZae]|[LMT]|\?(?:25|7|1|2004)[hl])|[78DEM=>]|[()][0AB])"
    % _COMMONEST
)
_LINK = b"\x1b]8;"
# Hyperlinks that need no cleaning, amid text and the commonest sequences.
_LINKED_TEXT = re.compile(
    rb"(?:[^\x1b]++|\x1b%s|\x1b\]8;[ -:<-~]{0,256}+;[ -~\x80-\xff]{0,2048}+(?:\a|\x1b\\)|(?!))*+"
    % _COMMONEST
)
_SEQUENCE = re.compile(
    rb"\x1b(?:\[(?P<csi>[\x00-\x17\x19\x1c-?\x7f]*+[@-~]?)"
    # Ctrl-C can cut output just after an escape. With its echo, ^C, that would begin a string which
    # swallows the prompt and all that follows.
    rb"|(?P<string>[\]P_Xk]|\^(?![CZ\\]))"
    rb"|(?P<escape>[ -/]*+[0-~]?))"
)
_STRING_END = re.compile(rb"[\a\x18\x1a\x1b]")
_WRAPPED = b"\x1bPtmux;"
_DOUBLED = re.compile(rb"(?:[^\x18\x1a\x1b]++|\x1b\x1b|(?!))*+")
# An image may be of any length, so it is passed on as it comes.
_IMAGE = re.compile(
    rb"\x1b(?:_[G+]|P[\d;]{0,32}q|\]1337;(?:File=|MultipartFile=|FilePart=|FileEnd))"
)
_CONTROLS = bytes([*range(0x20), 0x7F])
# Some terminals obey the C1 controls even in UTF-8, which would smuggle a query past us.
_C1 = re.compile(rb"\xc2[\x80-\x9f]")
_CSI_QUERY = re.compile(rb"[>=]?0?c|\??\d+n|>0?q|\?u|1[468]t|\?4m|\?\d{1,4};\d{1,4}[\d;]*S")
_MODE_QUERY = re.compile(rb"(\??)(\d+)\$p")
_CSI_SHOWN = re.compile(rb"[\d;:]*[m@-IK-MPSTXZ`ade-frsu]|\?\d?K|(?:4|20)[hl]")
_ERASE_DISPLAY = re.compile(rb"(\??)(\d*)(?:;[\d;]*)?J")
_SHIFTS_LINES = re.compile(rb"\d+[LMT]")
_CSI_SETTINGS = re.compile(
    rb"(?P<shape>\d? q)|(?P<other_keys>>4(?:;\d?)?m|>m)|(?P<keyboard>[<=>][\d;]*u)|(?P<tabs>\d?g)"
    rb"|(?P<protection>\d?\"q)"
)
_PRIVATE_MODES = re.compile(rb"\?([\d;]+)([hl])")
# Terminals read a count of zero as one, and for these the engine does not.
_ZERO_COUNT = re.compile(rb"0+[ILMPSTZae]")
_REPEAT = re.compile(rb"(\d*)b")
_MODES = {
    **dict.fromkeys((*OFF_AT_FIRST, 7, 25, 47, 66, 69, 1047, 1048, 1049, 2026), ""),
    6: "origin",
    12: "blink",
    1007: "wheel_keys",
}
_ANNOUNCED = {b"\x1b[?2026h": PieceKind.FRAME, b"\x1b[?5h": PieceKind.FLASH}
_KNOWN_MODES = {b"": {4, 20}, b"?": {*_MODES, *SERVED_MODES, *REWRITTEN_MODES}}
_ESCAPES = {b"H": "tabs", b"#8": "", b"N": "", b"O": "", b"n": "", b"o": ""} | {
    slot + charset: "charsets" for slot in (b"*", b"+") for charset in (b"0", b"A", b"B")
}


class Sieve:
    """Cuts one pane's output into pieces, and says where each may go.

    `held` is the start of a sequence or character whose end has not come yet.
    """

    def __init__(self) -> None:
        self.held = b""
        self._pieces: list[Piece] = []
        # For what is passed through, since one image may take several wrappings.
        self._inner: Sieve | None = None
        self.has_met_images = False

    def sift(self, data: bytes) -> list[Piece]:
        if len(self.held) > 2 * MAX_STRING and self._only_lengthens(data):
            self.held += data  # to search all of it again at each read would be quadratic
            return []
        data = self.held + data
        self.held = b""
        if not data.isascii():
            text, used = codecs.utf_8_decode(data, "replace", False)
            self.held = data[used:]
            data = text.encode() if "\ufffd" in text else data[:used]
            data = _C1.sub(b"", data) if 0xC2 in data else data
        self._pieces = []
        at = 0
        while found := _UNUSUAL.search(data, at):
            start = found.start()
            if data.startswith(_LINK, start) and (linked := _LINKED_TEXT.match(data, start)):
                # Only the last link of many need be a piece, to say that links are in use.
                start = max(data.rfind(_LINK, start, linked.end()), start)
            self._text(data[at:start])
            at = self._sequence(data, start)
        self._text(data[at:] if at else data)
        return self._pieces

    def _only_lengthens(self, data: bytes) -> bool:
        """Whether this neither ends the long unfinished string, nor makes it too long."""
        joined = self.held[-1:] + data
        fits = len(self.held) + len(data) <= MAX_CLIPBOARD
        return fits and joined.isascii() and not _STRING_END.search(joined)

    def _text(self, text: bytes) -> None:
        # ENQ asks for the answerback message. Terminals ignore DEL, but the engine gives it a cell.
        if 0x05 in text or 0x7F in text:
            text = text.translate(None, b"\x05\x7f")
        self._show(text)

    def _show(self, data: bytes) -> None:
        if data:
            self._pieces.append(Piece(PieceKind.SHOWN, data))

    def _keep_unfinished(self, start: bytes, data: bytes) -> int:
        self.held = start + self.held
        return len(data)

    def _sequence(self, data: bytes, start: int) -> int:
        """Deal with the sequence at `start`, and return where it ends."""
        found = _SEQUENCE.match(data, start)
        assert found
        if found["string"]:
            return self._string(data, start)
        written = found["escape"] if found["csi"] is None else found["csi"]
        # A terminal obeys control characters in the middle of a sequence.
        body = written.translate(None, _CONTROLS)
        self._text(bytes(byte for byte in written if byte < 0x20) if body != written else b"")
        if body[-1:] < (b"0" if found["csi"] is None else b"@"):
            # Past the length at which it will be dropped, more of it makes no difference.
            unfinished = found[0][: -len(written) or None] + body[:257]
            return (
                self._keep_unfinished(unfinished, data) if found.end() == len(data) else found.end()
            )
        if found["csi"] is None:
            self._escape(body)
        elif len(body) <= 256:
            self._csi(body)
        return found.end()

    def _escape(self, body: bytes) -> None:
        if body == b"Z":
            self._pieces.append(Piece(PieceKind.QUERY, b"\x1bZ"))
        elif body == b"c":
            self._pieces += (
                Piece(PieceKind.REWRITTEN, FULL_RESET),
                Piece(PieceKind.CLEAR, ERASE_SCREEN),
            )
            self._show(b"\x1b[H\x1b7")
        elif body in _ESCAPES:
            self._pieces.append(Piece(PieceKind.SHOWN, b"\x1b" + body, _ESCAPES[body]))

    def _csi(self, body: bytes) -> None:
        sequence = b"\x1b[" + body
        if modes := _PRIVATE_MODES.fullmatch(body):
            for number in filter(None, modes[1].split(b";")):
                self._mode(int(number), modes[2])
        elif _ZERO_COUNT.fullmatch(body):
            self._show(b"\x1b[" + body[-1:])
        elif erase := _ERASE_DISPLAY.fullmatch(body):
            self._erase_display(erase[1], erase[2])
        elif _SHIFTS_LINES.fullmatch(body):
            self._pieces.append(Piece(PieceKind.CLEAR, sequence))
        elif _CSI_SHOWN.fullmatch(body):
            self._show(sequence)
        elif _CSI_QUERY.fullmatch(body):
            self._pieces.append(Piece(PieceKind.QUERY, sequence))
        elif asked := _MODE_QUERY.fullmatch(body):
            self._mode_query(asked[1], int(asked[2]))
        elif body == b">4n":  # turns modifyOtherKeys off, in a form that few terminals know
            self._csi(b">4;0m")
        elif setting := _CSI_SETTINGS.fullmatch(body):
            name = setting.lastgroup or ""
            options = ("extended_keys",) if name == "other_keys" else ()
            self._pieces.append(Piece(PieceKind.SHOWN, sequence, name, options))
        elif repeat := _REPEAT.fullmatch(body):
            count = min(int(repeat[1] or 1), MAX_REPEAT)
            self._show(b"\x1b[%db" % count)
        elif body == b"!p":
            self._pieces.append(Piece(PieceKind.REWRITTEN, SOFT_RESET))
        elif body[:2] in (b"22", b"23") and body[2:] in (b"t", b";0t", b";2t", b";0;0t"):
            self._pieces.append(Piece(PieceKind.TITLE, body[:2]))

    def _erase_display(self, selective: bytes, number: bytes) -> None:
        match int(number or 0):
            case 0 | 1 | 2:
                self._pieces.append(
                    Piece(PieceKind.CLEAR, b"\x1b[%s%sJ" % (selective, number[-1:]))
                )
            case 22:  # kitty's clear that keeps the lines, which few terminals know
                self._pieces.append(Piece(PieceKind.CLEAR, ERASE_SCREEN))
            case 3:
                self._show(b"\x1b[3J")

    def _mode(self, number: int, action: bytes) -> None:
        sequence = b"\x1b[?%d%s" % (number, action)
        if number == 3:  # on or off, it never resizes
            self._pieces.append(Piece(PieceKind.CLEAR, COLUMN_MODE))
        elif number in SERVED_MODES:
            self._pieces.append(Piece(PieceKind.QUERY, sequence))
        elif number in REWRITTEN_MODES:
            self._pieces.append(Piece(PieceKind.REWRITTEN, sequence))
        elif number in _MODES:
            kind = _ANNOUNCED.get(sequence, PieceKind.SHOWN)
            options = ("alternate_screen",) if number in (47, 1047, 1049) else ()
            self._pieces.append(Piece(kind, sequence, _MODES[number], options))

    def _mode_query(self, private: bytes, number: int) -> None:
        if private and number == CLUSTERS:  # emoji are always joined
            self._pieces.append(Piece(PieceKind.ANSWER, b"\x1b[?%d;3$y" % number))
        elif number in _KNOWN_MODES[private]:
            self._pieces.append(Piece(PieceKind.QUERY, b"\x1b[%s%d$p" % (private, number)))
        else:  # the engine would offer modes that never reach it
            self._pieces.append(Piece(PieceKind.ANSWER, b"\x1b[%s%d;0$y" % (private, number)))

    def _wrapped(self, data: bytes, start: int) -> int:
        """A program that sees $TMUX wraps what it means for the terminal, with each ESC doubled."""
        inside = start + len(_WRAPPED)
        found = _DOUBLED.match(data, inside)
        assert found
        contents = found[0].replace(b"\x1b\x1b", b"\x1b")
        is_unfinished = (rest := data[found.end() : found.end() + 2]) in (b"", b"\x1b")
        inner = self._inner = self._inner or Sieve()
        if _IMAGE.match(inner.held + contents[:64]) and _WRAPPED not in contents:
            self._pass_through(inner, contents)
            return self._keep_unfinished(_WRAPPED + rest, data) if is_unfinished else found.end()
        if is_unfinished:
            too_long = len(data) - start > MAX_CLIPBOARD
            return self._keep_unfinished(b"\x1bX" + rest if too_long else data[start:], data)
        inner.held = b""
        if contents.startswith(b"\x1b") and _WRAPPED not in contents:
            self._pass_through(inner, contents)
        return found.end()

    def _pass_through(self, inner: "Sieve", contents: bytes) -> None:
        self._pieces += map(_passed_through, inner.sift(contents))
        self.has_met_images |= inner.has_met_images

    def _image(self, data: bytes, start: int) -> int:
        self.has_met_images = True
        end = len(data)
        for byte in b"\x1b\a\x18\x1a":  # far quicker than one search for any of them
            if (at := data.find(byte, start + 2, end)) >= 0:
                end = at
        text, ending = data[start + 1 : end], data[end : end + 2]
        if ending in (b"", b"\x1b"):
            self._pieces.append(Piece(PieceKind.IMAGE_PART, text))
            return self._keep_unfinished(b"\x1b" + IMAGE_GOES_ON + ending, data)
        if ending == b"\x1b\\" or data[end] == 0x07:
            self._pieces.append(Piece(PieceKind.IMAGE, text))
            return end + 1 + (data[end] == 0x1B)
        self._pieces.append(Piece(PieceKind.IMAGE_CUT, b""))
        return end + (data[end] != 0x1B)

    def _string(self, data: bytes, start: int) -> int:
        if _IMAGE.match(data, start):
            return self._image(data, start)
        if data.startswith(_WRAPPED, start):
            return self._wrapped(data, start)
        found = _STRING_END.search(data, start + 2)
        end = found.start() if found else len(data)
        opening = data[start + 1 : start + 7].partition(b";")[0]
        too_long = end - start > _LIMITS.get(opening, MAX_STRING)
        if data[end : end + 2] in (b"", b"\x1b"):
            # What is too long is kept as the start of a kind of string that is always dropped.
            return self._keep_unfinished(b"\x1bX" + data[end:] if too_long else data[start:], data)
        terminator = b"\x1b\\" if data[end] == 0x1B else b"\a"
        if not data.startswith(terminator, end):
            return end + (data[end] != 0x1B)
        if not too_long:
            body = data[start + 1 : end].translate(None, _CONTROLS)
            if opening == b"]" + OWN_MARK:  # it goes no further, and may have a line's tabs
                self._pieces.append(Piece(PieceKind.OWN_MARK, data[start + 2 + len(opening) : end]))
            elif body.startswith((b"P$q", b"P+q")):
                self._pieces.append(Piece(PieceKind.QUERY, b"\x1b" + body + b"\x1b\\"))
            elif body.startswith(b"k"):
                self._pieces.append(Piece(PieceKind.WINDOW_NAME, body[1:], "", ("allow_rename",)))
            elif body.startswith(b"]"):
                self._pieces += osc_pieces(body[1:], terminator)
        return end + len(terminator)


def _passed_through(piece: Piece) -> Piece:
    """What a program says of its work is for muxd, and so is not passed to any terminal."""
    if piece.kind in (PieceKind.NOTIFICATION, PieceKind.STATUS):
        return piece
    if piece.kind is PieceKind.SHOWN and CURSOR_POSITION.search(piece.data):
        piece = piece._replace(kind=PieceKind.TERMINAL_CURSOR)
    return piece._replace(options=("allow_passthrough", *piece.options))
