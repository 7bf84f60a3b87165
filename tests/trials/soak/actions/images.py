"""Images in each protocol, on terminals that take each protocol or none."""

from harness import pictures, wait_for, wait_until_equal
from harness.graphics import ANSWERS, CELL, expect_picture, terminal_options
from keys import PATIENCE
from usage import open_files

_PAINTER = """
    import os, sys, tty
    tty.setraw(0)
    while os.read(0, 1):
        sys.stdout.buffer.write(open("picture", "rb").read())
        sys.stdout.flush()
"""
_ENCODERS = pictures.PROTOCOLS | {"kitty's pixels": pictures.as_pixels}
_CLEAR = b"\x1b[H\x1b[2J"
_ERASE_ALL = pictures.command("a=d,d=A") + _CLEAR + b"\x1b[3J"


class Images:
    """The last picture stays on the screen through other actions, and the rest in the history."""

    def __init__(self, soak):
        self._soak, self._shown = soak, []
        (self._pane,) = soak.lasting("pictures", *soak.mux.python(_PAINTER))

    def tidy(self):
        self._print(_ERASE_ALL)
        self._shown = []
        for pid in (self._soak.server, self._soak.keeper):
            wait_until_equal(lambda pid=pid: open_files(pid)["muxd-image"], 0, PATIENCE)

    def image(self):
        soak, chance = self._soak, self._soak.chance
        kind, protocol = chance.choice(list(ANSWERS)), chance.choice(list(_ENCODERS))
        terminal = soak.open("pictures", **terminal_options(kind))
        expect_picture(terminal, *self._shown)
        # A picture covers as many cells as the terminal's font gives it, once muxd knows that.
        font = "#{window_cell_width} #{window_cell_height}"
        wait_until_equal(
            lambda: soak.mux.read("panes", self._pane, "-F", font).split(),
            list(map(str, CELL)),
            PATIENCE,
        )
        # Half of its width and of its height, in cells.
        across, down = chance.randrange(1, 12), chance.randrange(1, 5)
        left, top = chance.randrange(30), chance.randrange(8)
        picture = pictures.quarters(2 * across * CELL[0], 2 * down * CELL[1])
        self._print(_CLEAR + b"\x1b[%d;%dH" % (top + 1, left + 1) + _ENCODERS[protocol](picture))
        rows = ["r" * across + "g" * across] * down + ["b" * across + "y" * across] * down
        self._shown = [(left, top, rows)]
        expect_picture(terminal, *self._shown)
        assert bool(terminal.screen.uploads) == (kind != "blocks"), f"{kind} got the wrong form"
        soak.leave(terminal)
        return f"{protocol} on {kind}"

    def _print(self, data):
        soak, word = self._soak, self._soak.word()
        (soak.mux.home / "picture").write_bytes(data + b"\x1b[20H" + word.encode())
        soak.ctl("send", self._pane, ".")
        wait_for(lambda: word in soak.mux.capture(self._pane), "the painter", PATIENCE)
