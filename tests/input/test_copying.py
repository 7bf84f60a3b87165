"""Copy mode, the paste buffer and the mouse."""

import base64

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.desk import (
    PREFIX,
    WHEEL_DOWN,
    WHEEL_UP,
    click,
    configure,
    drag,
    expect_focus,
    expect_gone,
    expect_places,
    expect_status,
    labelled,
    place,
    press,
    report,
    three_panes,
)

pytestmark = pytest.mark.any_server

NUMBERED = "".join(f"line {number:03}\r\n" for number in range(100))


def beside_a_label(mux, **options):
    """A puppet in the right-hand pane, whose first column is 41."""
    terminal, puppet = mux.attach("main", "--", *labelled("AAA"), **options), Puppet(mux)
    mux.run("split", "--right", "--", *puppet.argv)
    return terminal, puppet


def expect_copied(terminal, text):
    __tracebackhide__ = True
    terminal.expect_raw(b"\x1b]52;c;" + base64.b64encode(text.encode()))


@pytest.mark.parametrize(
    ("editor", "keys"),
    [("vim", "?begin\r $\r"), ("nano", "\x12begin\r\x01\x00\x05\x1bw")],
    ids=["vi", "emacs"],
)
def test_a_wrapped_line_is_found_copied_as_one_and_pasted(mux, editor, keys):
    terminal, puppet = beside_a_label(mux, env={"EDITOR": editor})
    long = "begin " + "日本語 and more, " * 6 + "end"
    puppet.print(f"{long}\r\n{NUMBERED}\x1b[?2004h")
    terminal.expect("line 099")
    press(terminal, "[" + keys)
    wait_until_equal(lambda: mux.run("buffer").stdout.rstrip("\n"), long)
    copied = mux.run("buffer").stdout
    expect_copied(terminal, copied)
    terminal.expect("line 099")
    press(terminal, "]")
    puppet.expect(b"\x1b[200~" + copied.replace("\n", "\r").encode() + b"\x1b[201~")


@pytest.mark.own_server
def test_the_view_holds_still_and_selects_lines_and_blocks(mux):
    configure(mux, 'copy_keys = "vi"')
    puppet = Puppet(mux).start()
    terminal = mux.attach()
    puppet.print(NUMBERED)
    terminal.expect("line 099")
    press(terminal, "[?line 04\r")
    wait_for(lambda: terminal.lines[terminal.cursor[1]].startswith("line 049"), "the match")
    wait_for(lambda: place(terminal, "line 048"))
    cells, row = terminal.screen.cells(), place(terminal, "line 048")[1]
    assert cells[row][0]._replace(data="") != cells[row][7]._replace(data=""), "no highlight"
    held = [line[:8] for line in terminal.lines[:-1]]
    puppet.print("later\r\n" * 50)
    mux.expect("main", "later")
    terminal.type("l")
    wait_until_equal(lambda: terminal.cursor[0], 1)
    assert [line[:8] for line in terminal.lines[:-1]] == held

    terminal.type("0nnNVjy")
    wait_until_equal(lambda: mux.run("buffer").stdout.rstrip("\n"), "line 048\nline 049")
    terminal.expect("later")
    press(terminal, "[g/010\r\x16jjlly")
    wait_until_equal(lambda: mux.run("buffer").stdout.rstrip("\n"), "010\n011\n012")
    press(terminal, "\x1b[5~")
    wait_for(lambda: terminal.screen.alternate)
    terminal.type("qtyped")
    puppet.expect(b"typed")
    wait_for(lambda: not terminal.screen.alternate, "the direct view")


def test_the_mouse_focuses_resizes_and_picks_windows(mux):
    terminal = three_panes(mux)
    assert {1002, 1006} <= terminal.screen.private_modes
    terminal.type(click(5, 5))
    expect_focus(terminal, "AAA")
    terminal.type(drag((40, 3), (25, 4)) + drag((60, 11), (60, 5)))
    expect_places(terminal, BBB=(26, 0), CCC=(26, 6))
    expect_focus(terminal, "AAA")
    mux.run("window", "-d", "--name", "logs", "--", *labelled("DDD"))
    terminal.expect("1:logs")
    terminal.type(click(*place(terminal, "logs")))
    expect_focus(terminal, "DDD")
    terminal.type(click(*place(terminal, "0:")))
    expect_focus(terminal, "AAA")


def test_the_wheel_scrolls_a_drag_copies_and_a_program_gets_its_own_coordinates(mux):
    terminal, puppet = beside_a_label(mux)
    puppet.print(NUMBERED)
    expect_places(terminal, **{"line 099": (41, 21)})
    terminal.type(report(WHEEL_UP, 50, 5) * 4)
    expect_gone(terminal, "line 099")
    expect_status(terminal, "COPY")
    terminal.expect("line 070")
    terminal.type(report(WHEEL_DOWN, 50, 5) * 4)
    expect_gone(terminal, "COPY")
    terminal.type(drag((46, 20), (44, 21)))
    expect_copied(terminal, "098\nline")
    expect_gone(terminal, "COPY")
    terminal.type(click(42, 3) * 2)
    expect_copied(terminal, "line")
    expect_gone(terminal, "COPY")

    puppet.print("\x1b[?1002h\x1b[?1006hmodern")
    terminal.expect("modern")
    terminal.type(click(45, 8) + report(WHEEL_UP, 41, 1) + drag((50, 3), (3, 3)))
    sent = (click(4, 7) + report(WHEEL_UP, 0, 0) + drag((9, 2), (0, 2))).encode()
    puppet.expect(sent)
    puppet.print("\x1b[?1006l ancient")
    terminal.expect("ancient")
    terminal.type(click(42, 3) + PREFIX + PREFIX)
    puppet.expect(sent + b'\x1b[M "#\x1b[M#"#\x02')
