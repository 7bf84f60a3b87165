"""Terminals that show images, written from the specifications and with none of muxd's code.

A test looks at one pixel of each cell, and sees the first letter of its colour in `COLORS`.
"""

import base64
import io
import re
import zlib
from functools import partial

from PIL import Image

from harness.emulator import Emulator
from harness.pictures import COLORS
from harness.terminal import DEVICE_ATTRIBUTES
from harness.waiting import wait_for

ANSWERS = {
    "kitty": {b"a=q,t=d,f=24;AAAA": b"\x1b_Gi=31;OK\x1b\\"} | DEVICE_ATTRIBUTES,
    "sixel": {b"\x1b[c": b"\x1b[?62;4;22c"},
    "iterm2": {b"\x1b[>q": b"\x1bP>|iTerm2 3.4\x1b\\"} | DEVICE_ATTRIBUTES,
    "blocks": DEVICE_ATTRIBUTES,
}
CELL = (8, 16)
_SIXEL_TOKEN = re.compile(r'"[\d;]*|#([\d;]+)|(?:!(\d+))?([?-~])|[$-]')


def terminal_options(kind, cell=CELL, answers=None):
    """For `Mux.attach`."""
    emulator = partial(GraphicsEmulator, kind=kind, cell=cell)
    return {"answers": ANSWERS[kind] | (answers or {}), "cell": cell, "emulator": emulator}


def expect_picture(terminal, *parts, in_any_color=False):
    """Waits until images show in just these cells. Each part is a column, a row, and its rows."""
    __tracebackhide__ = True
    wanted = {
        (x, y): letter
        for left, top, rows in parts
        for y, row in enumerate(rows, top)
        for x, letter in enumerate(row, left)
        if letter != " "
    }
    seen = set if in_any_color else dict
    wait_for(
        lambda: seen(terminal.screen.colors()) == seen(wanted),
        lambda: f"the picture\n{as_text(wanted)}\nin place of\n{as_text(terminal.screen.colors())}",
    )


def as_text(colors):
    cols, rows = (max((place[axis] + 1 for place in colors), default=0) for axis in (0, 1))
    return "\n".join("".join(colors.get((x, y), ".") for x in range(cols)) for y in range(rows))


def letter_of(rgb):
    near = (name for name, own in COLORS.items() if max(map(_distance, own, rgb)) < 24)
    return next(near, "?")[0]


def _distance(one, other):
    return abs(one - other)


def decoded_sixel(text):
    body = text.partition("q")[2]
    picture = Image.new("RGBA", tuple(map(int, re.match(r'"\d+;\d+;(\d+);(\d+)', body).groups())))
    registers, color, x, top = {}, None, 0, 0
    for token in _SIXEL_TOKEN.finditer(body):
        if token[1]:
            color, *definition = map(int, token[1].split(";"))
            if definition:
                registers[color] = (*(round(part * 2.55) for part in definition[1:]), 255)
        elif token[3]:
            count, bits = int(token[2] or 1), ord(token[3]) - 63
            for y in (top + bit for bit in range(6) if bits >> bit & 1):
                assert x + count <= picture.width and y < picture.height, "it spills"
                picture.paste(registers[color], (x, y, x + count, y + 1))
            x += count
        elif token[0] in "$-":
            x, top = 0, top + 6 * (token[0] == "-")
    return picture


class GraphicsEmulator(Emulator):
    """`uploads` counts the images that it has been sent, and `stored` are those that it has.

    A sixel or an iTerm2 image is kept as blinking cells, so text erases it and it scrolls.
    `scrollback_colors` are the letters of each row that has scrolled away.
    """

    def __init__(self, cols, rows, kind, cell):
        self.kind, self.cell, self.uploads, self.cancelled = kind, cell, 0, 0
        self._stores, self._placed = {False: {}, True: {}}, {False: {}, True: {}}
        self._chunks, self.scrollback_colors = None, []
        super().__init__(cols, rows)

    @property
    def stored(self):
        return self._stores[self.alternate]

    @property
    def placements(self):
        return self._placed[self.alternate]

    def colors(self):
        """By (column, row)."""
        found = {}
        for y in range(self.lines):
            for x, char in self.buffer[y].items():
                if char.blink or char.data in ("▀", "▄"):
                    found[x, y] = letter_of(bytes.fromhex(char.fg))
        for (id, _), (z, cells) in sorted(self.placements.items(), key=lambda p: (p[1][0], p[0])):
            assert id in self.stored
            showing = (place for place in cells if place[1] >= 0)
            found |= {(x, y): cells[x, y] for x, y in showing if z >= 0 or self._is_blank(x, y)}
        return found

    def _is_blank(self, x, y):
        return self.buffer[y][x].data == " "

    def index(self):
        if self.cursor.y == self.lines - 1:
            colors = self.colors()
            row = "".join(colors.get((x, 0), " ") for x in range(self.columns))
            self.scrollback_colors.append(row.rstrip())
            for key, (z, cells) in self.placements.items():
                self.placements[key] = z, {(x, y - 1): each for (x, y), each in cells.items()}
        super().index()

    def _set_private(self, mode, on):
        if mode == 1049 and on:
            self._stores[True], self._placed[True] = {}, {}
        super()._set_private(mode, on)

    def other_string(self, kind, text):
        if text.endswith("\x18"):
            self.cancelled += 1
        elif kind == "_" and "a=q" not in text:
            assert self.kind == "kitty"
            self._kitty(*text[1:].partition(";")[::2])
        elif kind == "P":
            assert self.kind == "sixel"
            self._print(decoded_sixel(text))
        elif text.startswith("1337;File="):
            assert self.kind == "iterm2"
            arguments, _, data = text.partition(":")
            cols, rows = (int(re.search(rf"{n}=(\d+)", arguments)[1]) for n in ("width", "height"))
            picture = Image.open(io.BytesIO(base64.b64decode(data)))
            self._print(picture.resize((cols * self.cell[0], rows * self.cell[1])))

    def _sampled(self, picture, left=0, top=0):
        """At the cursor. A quarter of the way down, which is in a half block's upper half."""
        (width, height), pixels = self.cell, picture.convert("RGBA").load()
        for y, down in enumerate(range(height // 4 - top, picture.height, height), self.cursor.y):
            across = range(width // 2 - left, picture.width, width)
            for x, along in enumerate(across, self.cursor.x):
                assert x < self.columns and y < self.lines, "it spills"
                if min(along, down) >= 0 and pixels[along, down][3]:
                    yield x, y, pixels[along, down][:3]

    def _print(self, picture):
        self.uploads += 1
        assert self.cursor.y - (-picture.height // self.cell[1]) < self.lines, "it may scroll"
        for x, y, rgb in self._sampled(picture):
            self.buffer[y][x] = self.default_char._replace(fg=bytes(rgb).hex(), blink=True)
        self.cursor_position(1, 1)  # terminals disagree on where it is left

    def _kitty(self, control, data):
        keys = dict(pair.split("=") for pair in control.split(","))
        assert keys["q"] == "2" and len(data) <= 4096
        if self._chunks or keys.get("a") == "t":
            assert not self._chunks or keys.keys() == {"m", "q"}, "a command came between chunks"
            self._chunks = self._chunks or [keys]
            self._chunks.append(base64.b64decode(data))
            if keys["m"] == "0":
                self._store(*self._chunks)
        elif keys.get("a") == "p":
            self._put({key: int(value) for key, value in keys.items() if key != "a"})
        elif keys.get("a") == "d":
            self._delete(keys["d"], int(keys.get("i", 0)), int(keys.get("p", 0)))

    def _store(self, keys, *chunks):
        self._chunks = None
        if not chunks[-1]:
            self.cancelled += 1
            return
        data = zlib.decompress(b"".join(chunks)) if "o" in keys else b"".join(chunks)
        if keys["f"] == "100":
            picture = Image.open(io.BytesIO(data))
        else:
            size = int(keys["s"]), int(keys["v"])
            picture = Image.frombytes("RGB" if keys["f"] == "24" else "RGBA", size, data)
        self.stored[int(keys["i"])] = picture
        self.uploads += 1

    def _put(self, keys):
        x, y, width, height = (keys[key] for key in "xywh")
        part = self.stored[keys["i"]].crop((x, y, x + width, y + height))
        if "c" in keys:
            size = keys["c"] * self.cell[0], keys["r"] * self.cell[1]
            part = part.resize(size, Image.Resampling.NEAREST)
        cells = self._sampled(part, keys.get("X", 0), keys.get("Y", 0))
        letters = {(x, y): letter_of(rgb) for x, y, rgb in cells}
        self.placements[keys["i"], keys["p"]] = keys["z"], letters

    def _delete(self, what, id, placement):
        for key, (_, cells) in list(self.placements.items()):
            is_named = key[0] == id and placement in (0, key[1])
            if is_named or (what in "aA" and any(y >= 0 for _, y in cells)):
                del self.placements[key]
        for unused in self.stored.keys() - {key[0] for key in self.placements}:
            if what == "A" or (what == "I" and unused == id):
                del self.stored[unused]
