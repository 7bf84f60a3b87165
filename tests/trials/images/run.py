"""Shows real programs' images in real terminals, and judges screenshots. `make images` runs this.

It needs Debian's xvfb, xdotool, imagemagick, kitty, libgl1-mesa-dri, xterm, fonts-dejavu-core,
chafa, timg and libsixel-bin, and matplotlib with matplotlib-backend-kitty.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))

from harness import PROMPT, Mux, wait_for
from harness.desktop import COLS, ROWS, TERMINALS, Window, cells_by_color, display
from harness.killing import crash
from harness.pictures import COLORS, as_pixels, quarters

NEEDED = ("Xvfb", "xdotool", "import", "kitty", "xterm", "chafa", "timg", "img2sixel")
PLOT = """
import matplotlib.pyplot as plt
plt.figure(figsize=(3.2, 2.4)).figimage(plt.imread("picture.png"))
plt.show()
"""
# By name: the protocol that each sends, and its command.
PROGRAMS = {
    "chafa-kitty": ("kitty", "chafa -f kitty -s 32x12 picture.png"),
    "chafa-sixel": ("sixel", "chafa -f sixel -s 32x12 picture.png"),
    "chafa-iterm2": ("iterm2", "chafa -f iterm -s 32x12 picture.png"),
    "timg-kitty": ("kitty", "timg -pk -g32x12 picture.png"),
    "timg-iterm2": ("iterm2", "timg -pi -g32x12 picture.png"),
    "icat": ("kitty", "env -u TMUX kitty +kitten icat picture.png"),
    # Its raw pixels are enough to go to kitty in shared memory.
    "raw": ("kitty", "cat raw; echo"),
    "img2sixel": ("sixel", "img2sixel picture.png"),
    "matplotlib": (
        "kitty",
        "env -u TMUX MPLBACKEND=module://matplotlib-backend-kitty MPLBACKEND_KITTY_SIZING=manual "
        f"{sys.executable} plot.py",
    ),
}
SCROLLED = 3
POPUP = (60, 0, 12, ROWS - 4)  # its left, top, columns and rows


class Failed(Exception):
    pass


class Trial:
    """One program's picture, in one kind of terminal."""

    def __init__(self, mux, env, kind, program, folder):
        self.mux, self.env, self.kind, self.program, self.folder = mux, env, kind, program, folder
        self.window = None

    def attach(self, kind):
        if self.window:
            self.window.close()
        self.window = Window(self.mux, self.env, TERMINALS[kind], "main")

    def see(self, scene, is_right):
        """Waits until a screenshot is right, and returns its cells by colour."""
        deadline, cell = time.monotonic() + 10, self.window.cell
        while True:
            screenshot = self.window.screenshot().crop((0, 0, COLS * cell[0], ROWS * cell[1]))
            found = cells_by_color(screenshot, cell)
            if is_right(found) or time.monotonic() > deadline:
                break
        screenshot.save(self.folder / f"{self.kind}-{self.program}-{scene}.png")
        if not is_right(found):
            raise Failed(scene)
        return found

    def enter(self, line):
        self.mux.run("send", "main:0.1", f"{line}; echo end-$?", "--enter")
        self.mux.run("wait", "main:0.1", "--text", rf"end-\d+\n{PROMPT} *\n*\Z", "--timeout", 20)

    def run(self):
        mux = self.mux
        mux.new("main")
        self.attach(self.kind)
        mux.run("split", "main", "--right")
        self.enter(f"clear; seq {SCROLLED + 1}; {PROGRAMS[self.program][1]}")
        first = self.see("split", lambda found: is_whole(found, left=COLS // 2))
        self.enter(f"printf '\\033[{ROWS}H'" + "; echo" * (SCROLLED - 1))
        expected = {name: {(x, y - SCROLLED) for x, y in cells} for name, cells in first.items()}
        self.see("scrolled", lambda found: found == expected)

        left, top, cols, rows = POPUP
        place = ("-x", left, "-y", top + rows, "-w", cols, "-h", rows)
        mux.spawn(["muxctl", "tmux", "--", "display-popup", "-E", *place, "read line"])
        uncovered = {
            name: {(x, y) for x, y in cells if not left <= x < left + cols}
            for name, cells in expected.items()
        }
        self.see("covered", lambda found: found == uncovered != expected)
        self.window.press("Return")
        self.see("uncovered", lambda found: found == expected)

        mux.run("window", "main")
        self.see("other-window", lambda found: not any(found.values()))
        mux.run("kill", "main:1")
        self.see("back", lambda found: found == expected)

        crash(mux)
        wait_for(lambda: mux.log.count("attached to") == 2, "the client to be back")
        mux.run("window", "main")  # or the old server's pixels might be all that is judged
        self.see("killed-other-window", lambda found: not any(found.values()))
        mux.run("kill", "main:1")
        self.see("killed", lambda found: found == expected)
        self.attach(following(self.kind))
        self.see("attached", lambda found: is_alike(found, expected))


def following(kind):
    kinds = list(TERMINALS)
    return kinds[(kinds.index(kind) + 1) % len(kinds)]


def box(cells):
    xs, ys = zip(*cells, strict=True)
    return min(xs), min(ys), max(xs) + 1, max(ys) + 1


def is_whole(found, left):
    """Whether there are four solid quarters of one size, each in its place."""
    if not all(found.values()):
        return False
    red, green, blue, yellow = boxes = [box(found[name]) for name in COLORS]
    sizes = [(right - x, bottom - y) for x, y, right, bottom in boxes]
    is_solid = [cols * rows for cols, rows in sizes] == [len(found[name]) for name in COLORS]
    is_even = all(max(each) - min(each) <= 2 for each in zip(*sizes, strict=True))
    meet = (green[0] - red[2], blue[1] - red[3], yellow[0] - blue[2], yellow[1] - green[3])
    is_large = sizes[0][0] >= 12 and sizes[0][1] >= 4
    return is_solid and is_even and is_large and set(meet) <= {0, 1} and red[0] >= left


def is_alike(found, expected):
    """In another font, an edge within a cell may fall on the other side of its middle."""
    return is_whole(found, COLS // 2) and all(
        abs(one - other) <= 1
        for name in COLORS
        for one, other in zip(box(found[name]), box(expected[name]), strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terminals", nargs="+", choices=TERMINALS, default=list(TERMINALS))
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--screenshots", type=Path, help="a folder to keep them in")
    args = parser.parse_args()
    if missing := [name for name in NEEDED if not shutil.which(name)]:
        sys.exit(f"install {', '.join(missing)}\n{__doc__}")
    folder = args.screenshots or Path(tempfile.mkdtemp(prefix="muxd-images-"))
    folder.mkdir(exist_ok=True)
    failures = 0
    with display() as env:
        for kind in args.terminals:
            for program in args.programs:
                with Mux() as mux:
                    quarters(320, 240).save(mux.home / "picture.png")
                    (mux.home / "raw").write_bytes(as_pixels(quarters(640, 480), "a=T,c=32,r=12"))
                    (mux.home / "plot.py").write_text(PLOT)
                    try:
                        Trial(mux, env, kind, program, folder).run()
                        verdict = "passes"
                    except Failed as scene:
                        verdict = f"FAILS at {scene}\n{mux.log[-2000:]}"
                        failures += 1
                print(f"{program}: {PROGRAMS[program][0]} in, {kind} out: {verdict}", flush=True)
    print(f"The screenshots are in {folder}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
