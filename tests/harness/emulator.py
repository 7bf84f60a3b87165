"""pyte, which shares no code with muxd's engine, taught the parts of xterm that it lacks."""

import codecs
import copy
import re
from collections import defaultdict

import pyte
from pyte.screens import Margins, StaticDefaultDict, wcwidth

_SEQUENCE = re.compile(
    r"\x1b\[(?P<private>[<=>?]?)(?P<numbers>[\d;:]*)(?P<final>[ -/]*[@-~])"
    r"|\x1b[]P_^X](?P<string>[^\x07\x1b]*)(?:\x07|\x1b\\)"
    r"|\x1b[=>]"
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[]P_^X][^\x07\x1b]*\x1b?|[ -/]*)\Z")
_KNOWN_TO_PYTE = set("@ABCDEFGHJKLMPXadefghlr")
_ALTERNATE = (47, 1047, 1049)


class Emulator(pyte.Screen):
    """Feed it bytes; read `rows`, `scrollback`, `cells()`, `cursor`, `title` and `modes()`."""

    def __init__(self, cols=80, rows=24):
        self.scrollback = []
        self.primary = None  # the buffer that the alternate screen covers
        super().__init__(cols, rows)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._stream = pyte.Stream(self)
        self._stream.use_utf8 = False  # or it would ignore the line-drawing character set
        self._held = ""

    def reset(self):
        super().reset()
        self.primary = None
        self.private_modes = {7, 25}
        self.keypad = False
        self.cursor_shape = 0
        self.modify_other_keys = 0
        self.keyboard_stacks = {False: [0], True: [0]}  # by `alternate`
        self._saved = {}  # likewise
        self._titles = []
        self._last_drawn = " "

    @property
    def alternate(self):
        return self.primary is not None

    @property
    def rows(self):
        return [self._text(y) for y in range(self.lines)]

    def cells(self):
        """Rows of pyte `Char`s: text, colours and attributes."""
        return [[self.buffer[y][x] for x in range(self.columns)] for y in range(self.lines)]

    def modes(self):
        """Everything that a program could leave switched on, as plain data."""
        return {
            "private": sorted(self.private_modes),
            "insert": pyte.modes.IRM in self.mode,
            "alternate": self.alternate,
            "keypad": self.keypad,
            "cursor_shape": self.cursor_shape,
            "modify_other_keys": self.modify_other_keys,
            "keyboard": [list(stack) for stack in self.keyboard_stacks.values()],
            "margins": tuple(self._region()) if self._region() != (0, self.lines - 1) else None,
            "pen": self.cursor.attrs,
        }

    def feed(self, data):
        text = self._held + self._decoder.decode(data)
        cut = found.start() if (found := _UNFINISHED.search(text)) else len(text)
        self._held = text[cut:]
        position = 0
        for match in _SEQUENCE.finditer(text, 0, cut):
            self._stream.feed(text[position : match.start()])
            position = match.end()
            if match["final"]:
                self._control(match)
            elif match["string"] is None:
                self.keypad = match[0] == "\x1b="
            elif match[0].startswith(("\x1b]0;", "\x1b]2;")):
                self.title = match["string"][2:]
            else:
                self.other_string(match[0][1], match["string"])
        self._stream.feed(text[position:cut])

    def other_string(self, kind, text):
        """For a terminal that has images."""

    def _control(self, match):
        name = match["private"] + match["final"]
        numbers = [int(part.partition(":")[0] or 0) for part in match["numbers"].split(";")]
        first, second = [*numbers, 0][:2]
        keyboard = self.keyboard_stacks[self.alternate]
        if name == "J" and first == 3:
            self.scrollback.clear()
        elif name == "r":
            self.set_margins(first or 1, second or self.lines)
        elif name in _KNOWN_TO_PYTE:
            self._stream.feed(match[0])
        elif name == "m":
            self._set_pen(match["numbers"])
        elif name in ("?h", "?l"):
            for mode in numbers:
                self._set_private(mode, name == "?h")
        elif name in ("S", "T"):
            self._scroll(first or 1, up=name == "S")
        elif name == "b":
            self.draw(self._last_drawn * (first or 1))
        elif name == "s" and 69 not in self.private_modes:
            self.save_cursor()
        elif name == "u":
            self.restore_cursor()
        elif name == " q":
            self.cursor_shape = first
        elif name == ">m" and first in (0, 4):
            self.modify_other_keys = second
        elif name == ">u":
            keyboard.append(first)
        elif name == "<u":
            keyboard[:] = keyboard[: -(first or 1)] or [0]
        elif name == "=u":
            keyboard[-1] = {2: keyboard[-1] | first, 3: keyboard[-1] & ~first}.get(second, first)
        elif name == "t" and first == 22:
            self._titles.append(self.title)
        elif name == "t" and first == 23 and self._titles:
            self.title = self._titles.pop()

    def _set_pen(self, numbers):
        """pyte knows neither colons nor underline colours."""
        numbers = re.sub(r"\b([345]8:2):\d*(:\d+:\d+:\d+)", r"\1\2", numbers)
        numbers = re.sub(r"(^|;)4:(\d)", lambda m: m[1] + ("24" if m[2] == "0" else "4"), numbers)
        codes = [int(code or 0) for code in re.split("[;:]", numbers)]
        while codes:
            length = {(2,): 5, (5,): 3}.get(tuple(codes[1:2]), 1) if codes[0] in (38, 48, 58) else 1
            if codes[0] != 58:
                self.select_graphic_rendition(*codes[:length])
            del codes[:length]

    def _set_private(self, mode, on):
        if mode not in _ALTERNATE:
            (self.private_modes.add if on else self.private_modes.discard)(mode)
            if mode in (6, 7, 25):
                (self.set_mode if on else self.reset_mode)(mode, private=True)
            return
        if on and mode == 1049:
            self.save_cursor()
        if on:
            self.primary = self.primary if self.alternate else self.buffer
            self.buffer = defaultdict(lambda: StaticDefaultDict(self.default_char))
        elif self.alternate:
            self.buffer, self.primary = self.primary, None
        if not on and mode == 1049:
            self.restore_cursor()

    def save_cursor(self):
        """One slot for each screen, as in xterm; pyte keeps a stack."""
        charsets = (self.g0_charset, self.g1_charset, self.charset)
        self._saved[self.alternate] = (copy.copy(self.cursor), charsets, 6 in self.private_modes)

    def restore_cursor(self):
        charsets = (pyte.charsets.LAT1_MAP, pyte.charsets.VT100_MAP, 0)
        unsaved = (pyte.screens.Cursor(0, 0), charsets, False)
        cursor, charsets, origin = self._saved.get(self.alternate, unsaved)
        self.g0_charset, self.g1_charset, self.charset = charsets
        self._set_private(6, origin)
        self.cursor.x, self.cursor.y = min(cursor.x, self.columns), min(cursor.y, self.lines - 1)
        self.cursor.attrs = cursor.attrs

    def draw(self, data):
        # One at a time, since pyte drops the rest of a run after a joiner or a selector.
        for character in (data,) if data.isascii() else data:
            # pyte would squeeze a wide character into the last column, where a terminal wraps.
            is_last = self.cursor.x == self.columns - 1 and 7 in self.private_modes
            if is_last and wcwidth(character[0]) == 2:
                self.cursor.x += 1
            super().draw(character)
        self._last_drawn = data[-1:]

    def index(self):
        top, bottom = self._region()
        if self.cursor.y == bottom and top == 0 and not self.alternate:
            self.scrollback.append(self._text(0))
        super().index()

    def erase_in_display(self, how=0, *args, **kwargs):
        y = self.cursor.y
        for row in {0: range(y + 1, self.lines), 1: range(y)}.get(how, range(self.lines)):
            self.buffer[row] = StaticDefaultDict(self.default_char)
            if self.cursor.attrs.bg != "default":
                self.buffer[row].update(dict.fromkeys(range(self.columns), self._blank()))
        if how < 2:
            self.erase_in_line(how)

    def erase_in_line(self, how=0, private=False):
        self._erase(super().erase_in_line, how)

    def erase_characters(self, count=None):
        self._erase(super().erase_characters, count)

    def _erase(self, erase, argument):
        """Erased cells take the pen's background alone; pyte gives them all of it."""
        pen, self.cursor.attrs = self.cursor.attrs, self._blank()
        erase(argument)
        self.cursor.attrs = pen

    def _blank(self):
        return self.default_char._replace(bg=self.cursor.attrs.bg)

    def set_size(self, cols, rows):
        """Like xterm: no reflow, and the top scrolls away only to keep the cursor in sight."""
        self.margins = None
        self._scroll(self.cursor.y + 1 - rows, up=True)
        for y in [y for y in self.buffer if y >= rows]:
            del self.buffer[y]
        self.lines = rows
        self.resize(rows, cols)
        self.cursor.x, self.cursor.y = min(self.cursor.x, cols - 1), min(self.cursor.y, rows - 1)

    def _scroll(self, count, up):
        y, self.cursor.y = self.cursor.y, self._region()[up]
        for _ in range(min(count, self.lines)):
            (self.index if up else self.reverse_index)()
        self.cursor.y = y

    def _region(self):
        return self.margins or Margins(0, self.lines - 1)

    def _text(self, y):
        line = self.buffer[y]
        return "".join(
            line[x].data for x in range(min(max(line, default=-1) + 1, self.columns))
        ).rstrip()
