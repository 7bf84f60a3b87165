"""Runs real sessions, and makes the pictures in docs/ of them. `make picture` runs this.

It needs git, make, ssh-keygen, vim, top, Chromium and the DejaVu fonts, and for screenshots of
kitty what `make images` does.
"""

import io
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from harness import PROMPT, Mux, desktop, wait_for
from harness.browser import PHONE, Web, chromium
from harness.desktop import TERMINALS, Window, display
from harness.shells import write_rc
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).parents[1]
COLS, ROWS = 150, 36
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 20, 12, 24, 12
FOREGROUND, BACKGROUND = "#d4d7de", "#16181d"
PALETTE = {
    "black": "#16181d",
    "red": "#e8717a",
    "green": "#98c379",
    "brown": "#e5c07b",
    "blue": "#61afef",
    "magenta": "#c678dd",
    "cyan": "#56b6c2",
    "white": "#d4d7de",
    "brightblack": "#6b7280",
}
# As terminals do, lines are drawn and not typeset, so that they meet. Left, right, up, down.
ARMS = dict(
    zip(
        "─│┌┐└┘├┤┬┴┼",
        ("lr", "ud", "rd", "ld", "ru", "lu", "rud", "lud", "lrd", "lru", "lrud"),
        strict=True,
    )
)
VIMRC = "syntax on\nset number nowrap background=dark laststatus=2 noswapfile shortmess+=F\n"
HOME, DOWN = "\x1bOH", "\x1bOB"
SOURCE = "muxd/model/layout.py"
SCRIPTS = {
    "deploy": "echo 'Staging is healthy. 3 migrations are pending.'; printf 'Deploy to production? "
    "[y/N] '; muxctl state blocked 'Deploy to production?'; read answer",
    "backup": "muxctl state working 'Uploading photos' --progress 62; sleep 99",
}
PLOT = """\
import matplotlib.pyplot as plt
import numpy as np

x, y = np.mgrid[-6:6:400j, -6:6:400j]
waves = sum(
    np.cos(5 * np.hypot(x - at, y))
    for at in (-2, 2)
)

plt.style.use("dark_background")
plt.figure(figsize=(4.7, 5))
plt.imshow(waves, cmap="magma")
plt.title("Two sources")
plt.show()
"""
# Each window's session, name and command.
WORK = [
    ("ops", "deploy", "./deploy"),
    ("api", "build", "make"),
    ("api", "tests", "make check"),
    ("ops", "backup", "./backup"),
    ("ops", "keys", "ssh-keygen -q -t ed25519 -f key"),
]


@contextmanager
def in_kitty(mux, session, cols, rows):
    """Gives a function that takes a screenshot of the terminal."""
    size = ("-o", f"initial_window_width={cols}c", "-o", f"initial_window_height={rows}c")
    colours = ("-o", f"background={BACKGROUND}", "-o", f"foreground={FOREGROUND}")
    with display("1600x900") as env:
        window = Window(mux, env, [*TERMINALS["kitty"], *size, *colours], session)
        width, height = window.cell
        yield window, lambda: window.screenshot().crop((0, 0, cols * width, rows * height))


def settled(screenshot):
    """The first that is the same as the two before it."""
    shots = [screenshot(), screenshot()]
    wait_for(lambda: shots.append(screenshot()) or shots[-1] == shots[-2] == shots[-3], "a picture")
    return shots[-1]


def photograph_a_desk(mux):
    """No path, user or host name may appear in it."""
    project = mux.home / "muxd"
    subprocess.run(["git", "clone", "--quiet", ROOT, project], check=True)
    (mux.home / ".vimrc").write_text(VIMRC)
    shell = ["--cwd", project, "--", "env", "PS1=$ ", "sh"]
    vim = ["vim", "+/^def arrange", "+normal zt", SOURCE]
    mux.run("new", "work", "-d", "--cwd", project, "--", *vim)
    start_work(mux)
    with in_kitty(mux, "work", COLS, ROWS) as (_, screenshot):
        mux.run("sidebar")
        mux.run("rename", "work:0", "edit")
        mux.run("window", "work", "-d", "--name", "logs", *shell)
        mux.run("split", "work", "--right", "--size", 54, *shell)
        pids = ",".join(str(pane["pid"]) for pane in mux.json("panes", "work"))
        mux.run("split", "work", "--down", "--size", 9, "-d", "--", *top(mux, pids))
        log = "git log -20 --format='%C(yellow)%h%Creset %<(40,trunc)%s'"
        mux.run("float", "work", "--size", "62x11", "--at", "20,14", *shell)
        for pane, line in (("work:0.1", log), ("work:0.3", "ls --color muxd")):
            mux.expect(pane, "$")
            mux.run("send", pane, line, "--enter")
            wait_for(lambda pane=pane: mux.capture(pane).count("$") > 1, line)
        mux.expect("work:0.2", "COMMAND")
        return settled(screenshot)


def photograph_the_hints(mux):
    mux.run("new", "main", "-d", "--", "env", "PS1=$ ", "sh")
    with in_kitty(mux, "main", 110, 20) as (window, screenshot):
        before = settled(screenshot)
        window.press("ctrl+b")
        wait_for(lambda: screenshot() != before, "the hints")
        return settled(screenshot)


def start_work(mux):
    """Sessions whose programs are really in each of the states."""
    (mux.home / "rc").write_text('PS1="$ "; eval "$(muxctl integration bash)"')
    (mux.home / "Makefile").write_text("all:\n\tsleep 11\ncheck:\n\tsleep 1; false\n")
    for name, script in SCRIPTS.items():
        (mux.home / name).write_text(f"#!/bin/sh\n{script}\n")
        (mux.home / name).chmod(0o700)
    for session, window, line in WORK:
        shell = ["--", "bash", "--noprofile", "--rcfile", "rc"]
        is_new = session not in [row["name"] for row in mux.json("list")]
        made = mux.run("new" if is_new else "window", session, "-d", *shell).stdout.strip()
        mux.run("rename", f"{made}:0" if is_new else made, window)
        mux.run("wait", made, "--text", r"\$ $")
        mux.run("send", made, f"clear; {line}", "--enter")
    mux.run("wait", "api:build", "--state", "done")


def stage_overview(mux):
    """A terminal with the overview open."""
    terminal = mux.attach("home", "--", "sh", cols=100, rows=14)
    start_work(mux)
    terminal.type("\x02a")
    terminal.expect("[y/N]")
    return terminal


def photograph_a_plot(mux):
    """A screenshot of kitty, with a plot beside its source."""
    (mux.home / ".vimrc").write_text(VIMRC)
    (mux.home / "waves.py").write_text(PLOT)
    mux.run("new", "plots", "-d", "--", "vim", "waves.py")
    with display() as env:
        window = Window(mux, env, TERMINALS["kitty"], "plots")
        backend = ("MPLBACKEND=module://matplotlib-backend-kitty", "MPLBACKEND_KITTY_SIZING=manual")
        mux.run("split", "plots", "--right", "--", "env", "-u", "TMUX", "PS1=$ ", *backend, "sh")
        mux.run("send", "plots:0.1", "python waves.py", "--enter")
        mux.run("wait", "plots:0.1", "--text", r"(?s)\$ python.*\$ ", "--timeout", 20)
        width, height = window.cell

        def with_plot():
            shot = window.screenshot().crop((0, 0, desktop.COLS * width, desktop.ROWS * height))
            right = shot.crop((shot.width // 2, 0, shot.width, shot.height))
            return shot if right.getcolors(2000) is None else None

        return wait_for(with_plot, "the plot")


def top(mux, pids):
    """The argv of a top without the user column or the summary of the machine."""
    (mux.home / ".config").mkdir(exist_ok=True)
    setup = mux.terminal("top", "-p", pids)
    setup.expect("COMMAND")
    for key in "ltttmmmf":
        press(setup, key)
    setup.expect("Fields Management")
    for keys in (HOME, *(DOWN, " ") * 4, "q"):  # turns off USER, PR, NI and VIRT
        press(setup, keys)
    wait_for(lambda: "Fields" not in setup.text, "the list of processes")
    setup.type("W")
    wait_for(lambda: any(rc.stat().st_size for rc in mux.home.glob(".config/*/toprc")), "toprc")
    assert "USER" not in setup.text
    return ["top", "-p", pids]


def press(terminal, keys):
    """top takes one key from each read."""
    before = len(terminal.raw)
    terminal.type(keys)
    wait_for(lambda: len(terminal.raw) > before, "top to redraw")


@cache
def font(bold):
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", FONT_SIZE)


def colour(name, default):
    if name == "default":
        return default
    return PALETTE.get(name) or PALETTE.get(name.removeprefix("bright")) or f"#{name}"


def draw(screen):
    cells = screen.cells()
    size = (len(cells[0]) * CELL_WIDTH + 2 * MARGIN, len(cells) * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(image)
    for y, row in enumerate(cells):
        for x, cell in enumerate(row):
            ink, paper = colour(cell.fg, FOREGROUND), colour(cell.bg, BACKGROUND)
            if cell.reverse != ((x, y) == (screen.cursor.x, screen.cursor.y)):
                ink, paper = paper, ink
            draw_cell(pen, MARGIN + x * CELL_WIDTH, MARGIN + y * CELL_HEIGHT, cell, ink, paper)
    return image


def draw_cell(pen, left, top, cell, ink, paper):
    right, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1
    x, y = left + CELL_WIDTH // 2, top + CELL_HEIGHT // 2
    pen.rectangle((left, top, right, bottom), paper)
    if cell.data in ARMS:
        ends = {"l": (left, y), "r": (right, y), "u": (x, top), "d": (x, bottom)}
        for arm in ARMS[cell.data]:
            pen.line(sorted([(x, y), ends[arm]]), ink, 2)
    else:
        pen.text((left, top), cell.data, ink, font(cell.bold))


def photograph_a_phone(mux):
    """The first page in the dark, and a pane in the light."""
    said = (
        "The migration adds an index on \x1b[1morders.customer_id\x1b[0m. It ran in 41 s on the "
        "staging copy, and locked no table.\n\n"
        "\x1b[32m+ CREATE INDEX CONCURRENTLY orders_customer ON orders (customer_id);\x1b[0m\n\n"
        "\x1b[32m✓\x1b[0m 212 tests passed\n\nRun it on production? [y/N] "
    )
    (mux.home / "said").write_text(said)
    (mux.home / "Makefile").write_text("check:\n\t@echo 'test_refund: expected 40, got 0'; false\n")
    mux.env["SHELL"] = "/bin/bash"
    write_rc(mux, "bash")
    mux.run("new", "shop", "-d", "--window-name", "agent", "--", "sh", "-c", "cat said; read a")
    mux.run("state", "blocked", "Run it on production?", "-t", "shop")
    for name, line in (("billing", "make check"), ("notes", "ls")):
        mux.new(name)
        mux.expect(name, PROMPT)
        mux.run("send", name, line, "--enter")
    web, shots = Web(mux), []
    with chromium() as browser:
        page = browser.new_context(**PHONE | {"viewport": {"width": 390, "height": 640}}).new_page()
        page.emulate_media(color_scheme="dark")
        page.goto(web.link)
        page.get_by_text("failed 2").wait_for()
        shots.append(page.screenshot())
        page.emulate_media(color_scheme="light")
        page.get_by_role("link", name="shop:0.0").tap()
        page.get_by_label("Text to send").fill("y")
        shots.append(page.screenshot())
    first, second = (Image.open(io.BytesIO(each)) for each in shots)
    both = Image.new(
        "RGB", (2 * first.width + 3 * MARGIN * 2, first.height + 4 * MARGIN), "#8b929c"
    )
    both.paste(first, (2 * MARGIN, 2 * MARGIN))
    both.paste(second, (first.width + 4 * MARGIN, 2 * MARGIN))
    return both.resize((both.width * 5 // 8, both.height * 5 // 8), Image.Resampling.LANCZOS)


def main():
    with Mux() as mux:
        photograph_a_phone(mux).save(ROOT / "docs/phone.png", optimize=True)
    with Mux() as mux:
        mux.env["GIT_PAGER"] = "cat"
        photograph_a_desk(mux).save(ROOT / "docs/split.png", optimize=True)
    with Mux() as mux:
        photograph_the_hints(mux).save(ROOT / "docs/hints.png", optimize=True)
    with Mux() as mux:
        draw(stage_overview(mux).screen).save(ROOT / "docs/overview.png", optimize=True)
    with Mux() as mux:
        photograph_a_plot(mux).save(ROOT / "docs/images.png", optimize=True)


if __name__ == "__main__":
    main()
