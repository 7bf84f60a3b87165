"""The size follows whoever attached, typed or resized last."""

import os
import termios

import pytest
from harness import MUXCTL, PROMPT, Puppet, wait_for, wait_until_equal

pytestmark = pytest.mark.any_server


def size_of_pane(mux):
    """As the program's own terminal has it, whatever the server believes."""
    path = f"/proc/{mux.json('panes')[0]['pid']}/fd/0"

    def size():
        fd = os.open(path, os.O_RDONLY | os.O_NOCTTY)
        rows, cols = termios.tcgetwinsize(fd)
        os.close(fd)
        return cols, rows

    return size


def test_the_size_follows_the_active_client(mux):
    large = mux.attach(cols=100, rows=30)
    size = size_of_pane(mux)
    assert size() == (100, 30)
    small = mux.attach(cols=60, rows=20)
    wait_until_equal(size, (60, 20))
    assert [mux.client(each)["view"] for each in (large, small)] == ["composed", "direct"]

    large.enter("stty size")
    for terminal in (large, small):
        terminal.expect("30 100")
    assert [mux.client(each)["active"] for each in (large, small)] == [True, False]
    small.enter("stty size")
    for terminal in (large, small):
        terminal.expect("20 60")

    large.resize(110, 35)
    wait_until_equal(size, (110, 35))
    large.hang_up()
    wait_until_equal(size, (60, 20))
    small.type("\x02d")
    assert small.wait() == 0
    assert size() == (60, 20)


def test_a_read_only_client_changes_nothing(mux):
    program = Puppet(mux).start()
    owner = mux.attach(cols=100, rows=30)
    size = size_of_pane(mux)
    watcher = mux.attach("-r", cols=60, rows=20)
    watcher.type("ignored")
    watcher.resize(50, 15)
    wait_until_equal(lambda: mux.client(watcher)["cols"], 50)
    assert size() == (100, 30)
    owner.type("kept\x02d")
    owner.wait()
    program.print("still live")
    watcher.expect("still live")
    program.expect(b"kept")
    assert size() == (100, 30)
    watcher.type("\x02d")
    assert watcher.wait() == 0


def test_focus_and_mouse_motion_do_not_take_the_size(mux):
    program = Puppet(mux).start()
    program.print("\x1b[?1004h\x1b[?1003h\x1b[?1006hready")
    idle = mux.attach(cols=100, rows=30)
    mux.attach(cols=60, rows=20)
    idle.expect("ready")
    idle.type("\x1b[I\x1b[<35;5;5M")
    wait_for(lambda: program.received.endswith(b"\x1b[<35;5;5M"))
    assert size_of_pane(mux)() == (60, 20)


def test_a_pinned_size_holds_until_it_is_unpinned(mux):
    terminal = mux.attach(cols=100, rows=30)
    mux.run("resize", "main", "50x10")
    terminal.resize(90, 25)
    terminal.enter("stty size")
    terminal.expect("10 50")
    mux.run("resize", "main")
    terminal.enter("stty size")
    terminal.expect("25 90")
    wait_for(lambda: not terminal.screen.alternate)


def test_resize_fits_the_calling_terminal_when_nobody_is_attached(mux):
    mux.new("main")
    assert mux.terminal(MUXCTL, "resize", cols=77, rows=17).wait() == 0
    assert size_of_pane(mux)() == (77, 17)


def test_a_small_client_follows_the_cursor(mux):
    program = Puppet(mux).start(size="100x40")
    small = mux.attach("-r", cols=30, rows=8)
    for position, word in (("38;85", "corner"), ("1;1", "origin")):
        program.print(f"\x1b[{position}H{word}")
        small.expect(word)
        wait_for(lambda w=word: small.lines[small.cursor[1]][: small.cursor[0]].endswith(w))


def test_vim_lays_out_again(mux):
    (mux.home / "file").write_text("x" * 90 + "\n")
    vim = ["vim", "-u", "NONE", "-i", "NONE", "-n", "-c", "set ls=2 stl=%{&co}x%{&lines}", "file"]
    large = mux.attach("main", "--", *vim, cols=100, rows=30)
    wait_for(lambda: large.lines[28] == "100x30" and large.lines[0] == "x" * 90)
    small = mux.attach(cols=60, rows=20)
    wait_for(lambda: small.lines[18] == "60x20" and small.lines[:2] == ["x" * 60, "x" * 30])
    wait_for(lambda: large.lines[18].startswith("60x20"))
    large.type("l")
    wait_for(lambda: large.lines[28] == "100x30" and large.lines[:2] == ["x" * 90, "~"])


def test_top_lays_out_again(mux):
    def shows_commands(terminal):
        return any("PID" in line and "COMMAND" in line for line in terminal.lines)

    wide = mux.attach("main", "--", "top", "-d", "60", cols=100, rows=30)
    wait_for(lambda: shows_commands(wide))
    narrow = mux.attach(cols=40, rows=15)
    wait_for(lambda: "PID" in narrow.text and not shows_commands(wide))
    narrow.hang_up()
    wait_for(lambda: shows_commands(wide))


@pytest.mark.parametrize(("size", "expected"), [(None, "24 80"), ("90x33", "33 90")])
def test_zero_means_unknown(mux, size, expected):
    mux.new("main", "sh", "-c", "stty size; read go; echo then $(stty size)", size=size)
    mux.expect("main", expected)
    terminal = mux.attach(cols=0, rows=0)
    terminal.enter("")
    assert terminal.wait() == 0
    assert f"then {expected}" in terminal.all_lines


def test_no_resize_is_missed(mux):
    mux.new("main")
    size = size_of_pane(mux)
    terminal = mux.terminal(MUXCTL, "attach")
    columns = iter(range(10**6))
    wait_for(lambda: terminal.resize(40 + next(columns) % 50, 20) or terminal.is_raw)
    terminal.resize(95, 31)
    wait_until_equal(size, (95, 31))
    for step in range(100):
        terminal.resize(30 + step, 10 + step % 20)
    wait_until_equal(size, (129, 29))
    terminal.enter("stty size")
    terminal.expect("29 129")
    wait_until_equal(lambda: terminal.text, lambda: mux.capture().rstrip("\n"))


@pytest.mark.parametrize(("cols", "rows"), [(1, 1), (1200, 3)])
def test_extreme_terminals_can_attach(mux, cols, rows):
    terminal = mux.attach(cols=cols, rows=rows)
    wait_until_equal(size_of_pane(mux), (min(cols, 1000), rows))
    terminal.resize(80, 24)
    terminal.enter("clear")
    terminal.expect_line(PROMPT)


def test_no_line_of_history_is_sent_twice_as_views_change(mux):
    program = Puppet(mux).start()
    first = mux.attach()
    lines = [f"line {number}" for number in range(200)]
    program.print("".join(f"{line}\r\n" for line in lines[:100]))
    first.expect("line 99")
    second = mux.attach(cols=60, rows=10)
    program.print("".join(f"{line}\r\n" for line in lines[100:]))
    first.expect("line 199")
    second.hang_up()
    wait_for(lambda: not first.screen.alternate)
    wait_until_equal(lambda: [line for line in first.all_lines if line], lines)
