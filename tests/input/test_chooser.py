"""The tree of sessions, windows and panes."""

import pytest
from harness import Puppet, wait_until_equal
from harness.desk import DOWN, LEFT, RIGHT, click, expect_focus, expect_status, labelled, press

pytestmark = pytest.mark.any_server


@pytest.fixture
def puppet(mux):
    return Puppet(mux)


@pytest.fixture
def terminal(mux, client, puppet):
    work = client.new("work", labelled("EDIT"))
    work.pane.window.rename("edit")
    work.new_window(puppet.argv, name="logs").split(labelled("TAIL"))
    terminal = mux.attach("home", "--", *labelled("HOME"))
    client.window("home").rename("idle")
    return terminal


def expect_tree(terminal, *entries):
    __tracebackhide__ = True

    def tree():
        rows = terminal.text.partition("\n─")[0].splitlines()
        return tuple(row[:3] + row[3:].split(" ")[0] for row in map(str.rstrip, rows) if row)

    wait_until_equal(tree, entries)


def test_branches_open_and_close_and_a_pane_can_be_picked(terminal):
    press(terminal, "s")
    expect_tree(terminal, "+home", "+work")
    terminal.type(DOWN + RIGHT)
    expect_tree(terminal, "+home", "-work", "   0:edit", "  +1:logs")
    terminal.type(DOWN + LEFT + LEFT)
    expect_tree(terminal, "+home", "+work")
    terminal.type(RIGHT + DOWN * 2 + RIGHT + DOWN * 2)
    terminal.expect("TAIL")
    terminal.type("\r")
    expect_focus(terminal, "TAIL")


def test_the_preview_is_live(terminal, puppet):
    press(terminal, "wattached")
    terminal.expect("nothing matches")
    terminal.type("\x15logs")
    expect_tree(terminal, "-work", "  +1:logs")
    for word in ("first", "second"):
        puppet.print(f"\r{word}")
        wait_until_equal(lambda: terminal.lines[5], word)


def test_it_renames_and_kills_and_keeps_its_filter(terminal, client):
    press(terminal, "wwork")
    expect_tree(terminal, "-work", "   0:edit", "  +1:logs")
    terminal.type(f"{DOWN}\x12\x15a; b\r")
    expect_tree(terminal, "-work", "   0:a;", "  +1:logs")
    terminal.type("\x18")
    expect_status(terminal, r"^kill a; b\? \(y/n\)")
    terminal.type("n\x18y")
    expect_tree(terminal, "-work", "  +1:logs")
    expect_status(terminal, "filter: work$")
    client.session("work").kill()
    terminal.expect("nothing matches")


def test_a_click_selects_and_another_picks(terminal):
    press(terminal, "w")
    expect_tree(terminal, "-home", "   0:idle", "-work", "   0:edit", "  +1:logs")
    terminal.type(click(5, 3))
    terminal.expect("EDIT")
    terminal.type(click(5, 3))
    expect_status(terminal, r"0:edit\*")
