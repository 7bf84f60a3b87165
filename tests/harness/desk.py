"""What a user does with a split terminal, and what they read off it."""

import re

from harness.mux import PROMPT
from harness.waiting import wait_for, wait_until_equal

PREFIX = "\x02"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
# Unlike a lone ESC, this cannot be taken for the start of the next key.
CANCEL = "\x03"
WHEEL_UP, WHEEL_DOWN = 64, 65


def shell(mux, *words, **options):
    terminal = mux.attach(*words, **options)
    terminal.expect(PROMPT)
    return terminal


def press(terminal, *keys):
    """Each after the prefix."""
    terminal.type("".join(PREFIX + key for key in keys))


def configure(mux, text):
    path = mux.home / ".config/muxd/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def labelled(label):
    """A program that shows its label, and then what is typed."""
    return ["sh", "-c", 'echo "$0"; exec cat >/dev/null', label]


def without_titles(mux):
    """For a test of something else, whose panes are easier to place from the top row."""
    mux.run("set", "pane_border_status", "off")


def three_panes(mux, titles=False, **options):
    """AAA on the left, BBB above CCC on the right. CCC has the focus."""
    terminal = mux.attach("main", "--", *labelled("AAA"), **options)
    if not titles:
        without_titles(mux)
    mux.run("split", "--right", "--", *labelled("BBB"))
    mux.run("split", "--down", "--", *labelled("CCC"))
    expect_places(terminal, AAA=(0, int(titles)), BBB=(41, int(titles)), CCC=(41, 12))
    return terminal


def place(terminal, text):
    """(column, row) of the text's first appearance, or None."""
    rows = enumerate(terminal.lines)
    return next(((row.index(text), y) for y, row in rows if text in row), None)


def expect_places(terminal, **places):
    __tracebackhide__ = True
    wait_until_equal(lambda: {text: place(terminal, text) for text in places}, places)


def expect_focus(terminal, label):
    """The cursor rests under the label."""
    __tracebackhide__ = True

    def under_label():
        found = place(terminal, label)
        return found and terminal.cursor == (found[0], found[1] + 1)

    wait_for(under_label, f"the cursor under {label}")


def expect_status(terminal, pattern):
    __tracebackhide__ = True
    wait_for(lambda: re.search(pattern, terminal.lines[-1]), f"{pattern!r} in the last row")


def expect_gone(terminal, text):
    __tracebackhide__ = True
    wait_for(lambda: text not in terminal.text, f"{text!r} to go")


def geometry(mux):
    return [(p["x"], p["y"], p["cols"], p["rows"]) for p in mux.json("panes")]


def report(button, x, y, released=False):
    """A mouse report for a cell counted from zero."""
    return f"\x1b[<{button};{x + 1};{y + 1}{'m' if released else 'M'}"


def click(x, y):
    return report(0, x, y) + report(0, x, y, released=True)


def drag(start, end):
    return report(0, *start) + report(32, *end) + report(0, *end, released=True)
