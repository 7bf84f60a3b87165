"""A split window shows everything that a program alone in a terminal could."""

import re
import time

import pytest
from harness import MUXCTL, Puppet, processes, wait_for, wait_until_equal
from harness.desk import (
    expect_status,
    labelled,
    press,
    shell,
    three_panes,
    without_titles,
)
from harness.wire import Wire

pytestmark = pytest.mark.any_server


def puppet_on_the_left(mux):
    puppet = Puppet(mux).start(size="80x24")
    without_titles(mux)
    mux.run("split", "main", "--right", "-d", "--", *labelled("BBB"))
    return puppet


def test_colours_underlines_links_and_wide_characters(mux):
    puppet = puppet_on_the_left(mux)
    outer = mux.tmux(MUXCTL)
    outer.expect("BBB")
    puppet.print(
        "\x1b[?2027h"  # without it, each code point has a width of its own
        "\r\n\x1b[38;2;1;2;3;48;2;4;5;6mtrue\x1b[m \x1b[4:3;58:2::7:8:9mcurly\x1b[m "
        "\x1b]8;;http://a.test/\x1b\\link\x1b]8;;\x1b\\\r\n"
        f"{'日' * 20}\r\nx{'本' * 20}\r\n{'y' * 39}e\u0301\r\n{'z' * 38}👩\u200d👧\r\n"
        "\x1b]2;the title\adone"
    )
    outer.expect("done")
    painted = outer.capture(colours=True)[1]
    for part in "38;2;1;2;3", "48;2;4;5;6", "4:3", "58;2;7;8;9":
        assert part in painted
    assert outer.lines[2:7] == [
        "日" * 20 + "│",
        "x" + "本" * 19 + " │",
        "本" + " " * 38 + "│",
        "y" * 39 + "e\u0301│",
        "z" * 38 + "👩\u200d👧│",
    ]
    wait_until_equal(lambda: outer.title, "the title")
    # Older versions of tmux drop links.
    terminal = mux.attach()
    terminal.expect("done")
    assert re.search(
        rb"\x1b]8;[^;]*;http://a.test/(\a|\x1b\\)link(\x1b\[0?m)?\x1b]8;;", terminal.raw
    )


def test_shape_bell_focus_and_clipboard_follow_the_program(mux):
    puppet = puppet_on_the_left(mux)
    terminal = mux.attach()
    terminal.expect("BBB")
    puppet.print("\x1b[5 q\x1b[?1h\x1b[?1004h\x1b]52;c;?\a\x1b]52;c;aGk=\a")
    terminal.expect_raw(b"\x1b]52;c;aGk=")
    wait_until_equal(lambda: terminal.screen.cursor_shape, 5)
    assert b"52;c;?" not in terminal.raw
    bells = terminal.raw.count(b"\a")
    puppet.print("\a")
    wait_for(lambda: terminal.raw.count(b"\a") > bells, "the bell")

    def focus_events():
        return b"".join(re.findall(rb"\x1b\[([IO])", puppet.received)).lstrip(b"I")

    terminal.type("\x1b[O\x1b[I")
    wait_until_equal(focus_events, b"OI")
    press(terminal, "o")
    wait_until_equal(focus_events, b"OIO")
    wait_until_equal(lambda: terminal.screen.cursor_shape, 0)
    assert 1 not in terminal.screen.private_modes
    press(terminal, "o")
    wait_until_equal(focus_events, b"OIOI")
    assert b"aGk=" not in puppet.received
    press(terminal, "d")
    terminal.wait()
    assert (terminal.screen.cursor_shape, terminal.screen.private_modes) == (0, {7, 25})


def test_only_changed_rows_are_sent_and_never_half_an_update(mux):
    puppet = puppet_on_the_left(mux)
    terminal = mux.attach()
    puppet.print("".join(f"row {number}\r\n" for number in range(20)))
    terminal.expect("row 19")
    start = len(terminal.raw)
    puppet.print("\x1b[5Hchanged")
    terminal.expect("changed")
    wait_for(lambda: terminal.raw.endswith(b"\x1b[?2026l"), "the end of the frame")
    sent = terminal.raw[start:]
    assert sent.startswith(b"\x1b[?2026h")
    assert not re.search(rb"row|BBB|\x1b\[2?J", sent) and "│".encode() * 2 not in sent

    # An update that begins after a long rest is held back like any other.
    time.sleep(1.1)
    puppet.print("\x1b[?2026h\x1b[Hhalf\x1b]52;c;aGk=\a")
    terminal.expect_raw(b"aGk=")
    press(terminal, "x")
    terminal.expect("y/n")
    puppet.print("\x1b[Hwhole\x1b[?2026l")
    terminal.expect("whole")
    assert b"half" not in terminal.raw


def test_the_border_marks_the_focused_pane(mux):
    terminal = three_panes(mux)

    def beside_the_right_panes():
        return [terminal.screen.cells()[y][40].fg for y in (3, 18)]

    dim, lit = beside_the_right_panes()
    assert dim != lit
    press(terminal, "\x1b[A")
    wait_until_equal(beside_the_right_panes, [lit, dim])


@pytest.mark.own_server
def test_status_marks_and_then_no_wake_ups(mux):
    puppet = Puppet(mux).start()
    terminal = mux.attach()
    press(terminal, "c")
    expect_status(terminal, r"0:\w+- 1:sh\*")
    puppet.print("output")
    expect_status(terminal, r"0:\w+-# 1:sh")
    puppet.print("\a")
    expect_status(terminal, r"0:\w+-!")
    press(terminal, "")
    expect_status(terminal, "PREFIX")
    terminal.type("0")
    expect_status(terminal, r"0:\w+\* 1:sh- +Ctrl-b \? help$")
    processes.await_rest([mux.json("status")["pid"], terminal.pid])


def test_titles_and_names_stay_text(mux):
    puppet = puppet_on_the_left(mux)
    terminal = mux.attach()
    name = "#(touch x) $(touch x) {pane}"[:22]
    mux.run("rename", "main:0", name)
    terminal.expect(name)
    mux.run("rename", "main", "it's -- {pane}")
    press(terminal, "w\r", ",\x05!\r")
    expect_status(terminal, re.escape(f"it's -- {{pane}}  0:{name}!*"))
    mux.run("rename", ":0", "a\x1b[31mb\x9b2J", check=False)
    puppet.print("\x1b]2;t\u009b2Jitle\x1b\\shown")
    terminal.expect("shown")
    odd = mux.home / "d\x1b[41mir\nname"
    odd.mkdir()
    mux.run("window", "--cwd", odd, "--", *labelled("DDD"))
    press(terminal, "w")
    terminal.expect("2/2")
    assert not re.search(rb"\x1b\[[34]1m(b|ir)|\xc2\x9b|ir\n", terminal.raw)
    assert not (mux.home / "x").exists()


def test_scrollback_is_whole_and_single_after_a_spell_in_the_composed_view(mux):
    terminal = shell(mux)

    def count(first, last):
        terminal.enter(f"seq -f n%g {first} {last}")
        terminal.expect(f"n{last}")

    def expect_history(last):
        wait_for(lambda: not terminal.screen.alternate, "the direct view")
        wait_until_equal(
            lambda: [line for line in terminal.all_lines if re.fullmatch(r"n\d+", line)],
            [f"n{number}" for number in range(1, last + 1)],
        )

    count(1, 60)
    for last, there, back in (120, '"', "xy"), (180, "%", "xy"), (240, "c", "&y"):
        press(terminal, there, "l" if there == "c" else "o")
        expect_status(terminal, r"0:sh\*")
        count(last - 59, last)
        press(terminal, "l" if there == "c" else "o", back)
        expect_history(last)
    for keys, shown in (":", ":"), ("s", "Esc leaves"):
        press(terminal, keys)
        wait_for(lambda: terminal.screen.alternate, "the composed view")
        terminal.expect(shown)
        terminal.type("\x03")
        expect_history(240)
    count(241, 300)
    expect_history(300)


@pytest.mark.own_server
def test_killing_a_busy_session_logs_no_failure(mux):
    mux.new("other", "cat")
    server = mux.json("status")["pid"]
    for _ in range(6):  # trio runs the tasks of one turn in either order
        puppet = puppet_on_the_left(mux)
        terminal = mux.attach("main")
        terminal.expect("BBB")
        with Wire(mux.socket) as wire:
            # The output and the request then reach the server in the same turn of its loop.
            with processes.stopped(server):
                puppet.print("busy")
                wire.send("request", id=1, command="kill", args={"target": "main"})
            terminal.wait()
    assert "Traceback" not in mux.log


def test_the_status_line_notices_a_silent_program_that_enter_starts(mux):
    mux.new("main", "sh", "-c", "echo ready; read line; sleep 0.1; exec tail -f /dev/null")
    mux.run("split", "main", "-d", "--", "cat")
    terminal = mux.attach("main")
    terminal.expect("ready")
    terminal.enter("")
    terminal.expect("0:tail")


@pytest.mark.parametrize("words", [["move", "a:1", "b"], ["link", "a:1", "b"]])
def test_a_client_whose_pane_comes_into_the_session_that_it_shows_is_detached(mux, words):
    for name in "ab":
        mux.new(name, "cat")
    mux.run("window", "a", "--", "sh", "-c", "muxctl attach b; exec cat")
    wait_for(lambda: mux.json("clients"), "the attach")
    mux.run(*words)
    mux.expect("b:1", "now inside")
    assert not mux.json("clients")
