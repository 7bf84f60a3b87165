"""The palette, and the menus of the right button."""

from types import SimpleNamespace

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.desk import (
    click,
    expect_focus,
    expect_gone,
    expect_status,
    labelled,
    place,
    press,
    report,
    shell,
    three_panes,
)

from muxd.features.help import entries
from muxd.features.help.ranking import ranked
from muxd.settings import DEFAULTS

pytestmark = pytest.mark.any_server


def right_click(x, y, modifiers=0):
    return report(2 | modifiers, x, y) + report(2 | modifiers, x, y, released=True)


def choose(terminal, text):
    terminal.type(click(*wait_for(lambda: place(terminal, text), text)))


@pytest.mark.parametrize(
    ("typed", "best"),
    [
        ("new tab", "New window"),
        ("close", "Close the pane"),
        ("close tab", "Close the window"),
        ("rename", "Rename the window"),
        ("quit", "Detach; all runs on"),
        ("exit", "Detach; all runs on"),
        ("How do I split the screen?", "Split side by side"),
        ("fullscreen", "Zoom, or back"),
        ("scrollback", "Scroll back and copy"),
        ("floating terminal", "Show or hide a shell"),
        ("detatch", "Detach; all runs on"),
        ("sideb", "Sidebar"),
        ("how do I stop a frozen program", "Interrupt the program"),
        ("move floating window", "Move left, if floating"),
        ("make panes equal", "Lay out side by side"),
        ("hide the bottom bar", "Hide the status line"),
        ("come back later", "Detach; all runs on"),
        ("shutdown", "End everything, and stop muxd"),
        ("upgrade", "Replace the server with the installed code, keeping every program"),
    ],
)
def test_everyday_words_find_the_command(typed, best):
    described = entries.of_keys(DEFAULTS, SimpleNamespace(session=SimpleNamespace(options={})))
    assert ranked(described + entries.of_commands(), typed).choices[0].text == best


def test_enter_does_it_and_asks_for_what_it_needs(mux):
    terminal = shell(mux)
    press(terminal, "?new tab")
    wait_for(lambda: any("› New window" in row and "Ctrl-b c" in row for row in terminal.lines))
    terminal.type("\r")
    expect_status(terminal, r"1:sh\*")
    press(terminal, "?rename tab\rlogs\r")
    expect_status(terminal, r"1:logs\*")
    press(terminal, "?new session\rwork\r")
    wait_until_equal(lambda: mux.client(terminal)["session"], "work")
    press(terminal, "?logs\r")
    expect_status(terminal, r"main .* 1:logs\*")
    press(terminal, "?close tab\r")
    expect_status(terminal, r"Close window 1 \(logs\)\? \(y/n\)")


def test_no_typed_word_reaches_the_program_and_own_bindings_are_found(mux, client):
    program = Puppet(mux).start()
    client.bind("M-g", "message hello", table="root", note="Greet the user")
    terminal = mux.attach()
    press(terminal, "?qqqq\rzzz")
    terminal.expect("Nothing matches")
    terminal.type("\x15greet")
    terminal.expect("Alt-g")
    choose(terminal, "Greet the user")
    expect_status(terminal, "^hello")
    terminal.type("end")
    program.expect(b"end")


def test_a_right_click_offers_a_menu_for_what_is_under_it(mux):
    terminal = three_panes(mux, titles=True)
    mux.run("window", "-d", "--name", "other", "--", *labelled("DDD"))
    terminal.type(right_click(5, 2))
    terminal.expect("(Ctrl-b z)")
    choose(terminal, "Close the pane")
    terminal.type("y")
    expect_gone(terminal, "AAA")
    terminal.type(right_click(*place(terminal, "1:other")))
    choose(terminal, "Rename the window")
    terminal.type("\x05s\r")
    expect_status(terminal, r"0:cat\* 1:others")
    terminal.type(right_click(2, 23))
    choose(terminal, "Detach")
    assert terminal.wait() == 0


def test_a_pane_that_the_menu_has_hidden_is_found_again(mux):
    terminal = shell(mux)
    mux.run("float", "--new", "--", *labelled("AAA"))
    terminal.type(right_click(*wait_for(lambda: place(terminal, "AAA"))))
    choose(terminal, "Hide this floating pane")
    expect_status(terminal, r"press Ctrl-b \? and type 'hidden'")
    assert "AAA" not in terminal.text
    press(terminal, "?hidden\r")
    expect_focus(terminal, "AAA")


def test_a_click_on_the_status_lines_help_opens_the_palette(mux):
    terminal = three_panes(mux)
    choose(terminal, "? help")
    terminal.type("reopen closed tab")
    terminal.expect("No exact match")


def test_a_program_that_wants_the_mouse_keeps_the_right_button(mux):
    program = Puppet(mux).start()
    mux.run("split", "main", "--right", "--", *labelled("BBB"))
    terminal = mux.attach()
    program.print("\x1b[?1000;1006hAAA\r\n")
    terminal.expect("AAA")
    terminal.type(click(*place(terminal, " 0 ")))
    expect_focus(terminal, "AAA")
    terminal.type(right_click(5, 5))
    program.expect(right_click(5, 4).encode())
    terminal.type(right_click(5, 5, modifiers=8))
    terminal.expect("Split side by side")
