"""Real terminals on a virtual display, and what screenshots of them show."""

import io
import os
import subprocess
from contextlib import contextmanager

from PIL import Image, ImageChops

from harness import MUXCTL, wait_for
from harness.pictures import COLORS

COLS, ROWS = 110, 34
_XTERM = ["xterm", "-b", "0", "-bw", "0", "-bg", "black", "-fg", "gray", "-fa", "DejaVu Sans Mono"]
# By the way in which each must be sent images. Their fonts differ.
TERMINALS = {
    "kitty": [
        *("kitty", "--config", "NONE", "-o", "font_size=11", "-o", "remember_window_size=no"),
        *("-o", f"initial_window_width={COLS}c", "-o", f"initial_window_height={ROWS}c"),
        *("-o", "placement_strategy=top-left", "-o", "cursor_blink_interval=0"),
    ],
    "sixel": [*_XTERM, "-fs", "12", "-geometry", f"{COLS}x{ROWS}+0+0", "-ti", "vt340", "-e"],
    "blocks": [*_XTERM, "-fs", "10", "-geometry", f"{COLS}x{ROWS}+0+0", "-e"],
}
_TOLERANCE = 24


@contextmanager
def display(size="1280x800"):
    """The variables that a program needs to open its window there."""
    reader, writer = os.pipe()
    argv = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{size}x24", "-nolisten", "tcp"]
    with subprocess.Popen(argv, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with open(reader) as told:
                yield {"DISPLAY": f":{told.readline().strip()}", "LIBGL_ALWAYS_SOFTWARE": "1"}
        finally:
            server.terminate()


class Window:
    """A terminal that is attached to a session, at the top left of the display."""

    def __init__(self, mux, env, argv, session):
        self._mux, self._env, self._session = mux, env, session
        before = {row["id"] for row in mux.json("clients")}
        argv = [*argv, MUXCTL, "attach", session]
        self.process = mux.spawn(argv, env=env, stderr=subprocess.DEVNULL)
        arrived = wait_for(
            lambda: {row["id"] for row in mux.json("clients")} - before, "the attach", 30
        )
        self.client = arrived.pop()
        wait_for(lambda: self._told("#{client_termtype}"), "the terminal's answers")

    @property
    def cell(self):
        return tuple(map(int, self._told("#{client_cell_width} #{client_cell_height}").split()))

    def _told(self, form):
        form = "#{client_id}" + form
        listed = self._mux.run("tmux", "--", "list-clients", "-F", form).stdout.splitlines()
        line = next(each for each in listed if each.startswith(self.client))
        return line.removeprefix(self.client)

    def close(self):
        self._mux.run("detach", self._session)
        self.process.wait()

    def press(self, *keys):
        self._run("xdotool", "mousemove", "5", "5", "key", *keys)

    def screenshot(self):
        return Image.open(io.BytesIO(self._run("import", "-window", "root", "ppm:-"))).convert(
            "RGB"
        )

    def _run(self, *argv):
        return subprocess.check_output(argv, env=os.environ | self._env)


def cells_by_color(screenshot, cell):
    """For each colour of the test picture, the cells whose middle has it."""
    whole = screenshot.crop((0, 0, COLS * cell[0], ROWS * cell[1]))
    # A quarter of the way down, since the middle of a cell is where half blocks meet.
    middles = whole.transform(
        (COLS, ROWS), Image.Transform.AFFINE, (cell[0], 0, 0, 0, cell[1], -cell[1] // 4)
    )
    found = {}
    for name, rgb in COLORS.items():
        away = ImageChops.difference(middles, Image.new("RGB", middles.size, rgb)).tobytes()
        near = (at for at in range(COLS * ROWS) if max(away[3 * at : 3 * at + 3]) <= _TOLERANCE)
        found[name] = {(at % COLS, at // COLS) for at in near}
    return found
