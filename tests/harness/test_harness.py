"""Every end-to-end test trusts these terminals, so they are checked with no muxd in between."""

import pytest

from harness import PROMPT, Emulator, Mux, processes, wait_for, wait_until_equal


def test_a_terminal_has_job_control_a_size_and_a_status(mux):
    terminal = mux.terminal("dash", cols=50, rows=10)
    terminal.expect(PROMPT)
    terminal.resize(60, 12)
    terminal.enter("stty size </dev/tty; exit 3")
    assert terminal.wait() == 3
    assert "12 60" in terminal.lines


def test_a_failed_wait_shows_the_screen(mux):
    mux.terminal("echo", "the evidence").wait()
    with pytest.raises(AssertionError, match="│the evidence"):
        wait_for(lambda: False, timeout=0)


def test_the_emulator_agrees_with_tmux_a_byte_at_a_time(mux):
    stream = (
        "1\r\n2\r\n3\r\n中é\x1b[>1u\x1b[?1049h\x1b[Hgone\x1b[?1049l\x1b[4:3mx\x1b[2b\x1b[S\x1b[Hy"
    )
    emulator = Emulator(20, 3)
    for byte in stream.encode():
        emulator.feed(bytes([byte]))
    outer = mux.tmux("sh", "-c", 'printf %s "$0"; exec cat', stream, cols=20, rows=3)
    wait_until_equal(lambda: outer.capture(history=True), emulator.scrollback + emulator.rows)
    assert outer.cursor == (emulator.cursor.x, emulator.cursor.y)


def test_teardown_ends_orphans():
    with Mux() as mux:
        terminal = mux.terminal("sh", "-c", "trap '' HUP; sleep 100 & echo $!")
        terminal.wait()
        orphan = int(terminal.text)
        assert processes.alive(orphan)
    assert not processes.alive(orphan)


def test_a_failure_carries_the_log():
    with pytest.raises(KeyError) as failure, Mux() as mux:
        mux.new("witness", "cat")
        wait_for(lambda: "witness" in mux.log, "a line in the log")
        raise KeyError
    assert "witness" in failure.value.__notes__[0]


@pytest.mark.any_server
def test_reading_without_a_process_gives_what_muxctl_prints(mux):
    mux.new("s", "sh", "-c", "printf '\\033[1mé漢\\n'; exec cat")
    mux.expect("s", "é漢")
    for line in ("capture s", "capture s --history --format ansi", "list --json", "panes s --json"):
        assert mux.read(*line.split()) == mux.run(*line.split()).stdout
