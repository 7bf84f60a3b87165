"""Output that breaks the bare engine, or never ends, does a running server no harm."""

import os

import pytest
from harness import processes, streams, wait_for
from harness.player import Player

pytestmark = pytest.mark.any_server


def test_the_server_survives_what_aborts_the_engine(mux):
    player = Player(mux, size="200x50")
    server = mux.json("status")["pid"]
    for output in streams.ABORTS.values():
        player.print("\x1bc" + output)
    player.print("\x1bcx\x1b[2147483647b" + streams.linked_rows(100, 20) + "alive")
    mux.attach(cols=200, rows=50).expect("alive")
    assert mux.json("status")["pid"] == server


def test_window_operations_and_column_mode_never_reach_a_terminal(mux):
    player, terminal = Player(mux), mux.attach()
    player.print("old\x1b[?40h\x1b[?3ha\x1b_BBBB\x1b\\b\x1bP1p~~\x1b\\c\x1b[8;9;9td")
    terminal.expect_line("abcd")
    assert [bad for bad in (b"BBBB", b"~~", b"[?3h", b"9;9t") if bad in terminal.raw] == []
    pane = mux.json("panes")[0]
    assert (pane["cols"], pane["bytes_in"], mux.capture().strip()) == (80, 0, "abcd")


def test_attaching_at_a_width_that_would_halve_a_wide_character(mux):
    player = Player(mux, size="200x50")
    player.print("beneath\x1b[?1049h\x1b[H" + "日" * 100)
    terminal = mux.attach(cols=101, rows=50)
    terminal.expect_line("日" * 50)
    player.print("\x1b[?1049l!")
    terminal.expect_line("beneath!")


@pytest.mark.parametrize(
    ("start", "unit", "megabytes"),
    [("", "x", 8), ("\x1b]0;", "x", 8), ("\x1b]52;c;", "A", 8), ("e", "\u0301", 4)],
    ids=["line", "title", "clipboard", "combining marks"],
)
@pytest.mark.own_server
def test_memory_levels_off_under_an_endless(mux, start, unit, megabytes):
    player, flood = Player(mux), unit.encode() * ((megabytes << 20) // len(unit.encode()))
    server = mux.json("status")["pid"]
    player.print(start.encode() + flood)
    before = processes.resident_bytes(server)
    player.print(flood)
    assert processes.resident_bytes(server) - before < len(flood) // 4
    player.print("\x18\r\nalive")
    assert "alive" in mux.capture()


def test_a_program_that_closes_its_terminal_and_opens_it_again(mux):
    closed, go = mux.directory / "closed", mux.directory / "go"
    os.mkfifo(go)
    script = f"exec <&- >&- 2>&-; : >{closed}; read x <{go}; exec <>/dev/tty >&0; echo back; cat"
    mux.new("main", "sh", "-c", script)
    wait_for(closed.exists)
    terminal = mux.attach()
    go.write_text("\n")
    terminal.expect_line("back")
    terminal.enter("typed")
    terminal.expect("typed\ntyped")
