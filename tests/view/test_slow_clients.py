"""No terminal, however slow or dead, holds up a program, another client or the server."""

import re
import select
import signal

import pytest
from harness import MUXCTL, MUXD, PROMPT, Puppet, processes, wait_for, wait_until_equal

pytestmark = pytest.mark.any_server

MEGABYTE = 1_000_000
# Each line typed asks for that many megabytes. A file in the directory marks each end.
PRINTER = """
    import sys
    print("ready", flush=True)
    for request in sys.stdin:
        for block in range(int(request) * 10):
            sys.stdout.buffer.write(b"%049d\\n" % block * 2000)
        print("printed", int(request), flush=True)
        open(f"done{int(request)}", "w").close()
"""


def screen_of(mux, target="main"):
    return mux.capture(target).rstrip("\n")


@pytest.mark.own_server
def test_a_dead_link_blocks_nothing(mux):
    mux.new("main", *mux.python(PRINTER))
    dead, live = mux.attach(), mux.attach()
    dead.expect("ready")
    dead.stall()
    live.enter("10")  # fills the ring and the history, which are allowed to grow
    wait_for((mux.home / "done10").exists)
    watched = (mux.json("status")["pid"], dead.pid)
    before = sum(map(processes.resident_bytes, watched))

    live.enter("50")
    wait_for((mux.home / "done50").exists, timeout=60)
    live.expect_raw(b"printed 50")
    assert sum(map(processes.resident_bytes, watched)) - before < 10 * MEGABYTE
    assert mux.json("panes")[0]["bytes_out"] > 60 * MEGABYTE
    assert mux.client(dead)["lag"] > 0

    dead.unstall()
    dead.expect_raw(b"lines skipped")  # in the repaint, which may follow a frame of the same screen
    wait_until_equal(lambda: dead.text, screen_of(mux))
    assert "printed 50" in dead.text and len(dead.raw) < MEGABYTE
    assert any("skipped" in line for line in dead.all_lines)
    assert mux.client(dead)["skips"] > 0


def test_control_the_same_program_blocks_on_a_bare_terminal(mux):
    terminal = mux.terminal(*mux.python(PRINTER))
    terminal.expect("ready")
    terminal.stall()
    terminal.enter("50")
    wait_for(lambda: not select.select([], [terminal.slave], [], 0)[1], "the PTY to fill")
    wait_until_equal(lambda: processes.state(terminal.pid), "S")
    assert not (mux.home / "done50").exists()
    terminal.unstall()
    wait_for(lambda: len(terminal.raw) > MEGABYTE)


def test_a_skip_tears_no_sequence_and_repeats_no_line(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    program.print("start\r\n")
    terminal.expect("start")
    terminal.stall()
    total = 40_000
    program.print(
        "".join(f"\x1b[38;2;1;2;{n % 256}m中{n}é\x1b[m\r\n" for n in range(total)) + "end"
    )
    mux.expect("main", "end")
    terminal.type("x")  # a user who types is not kept waiting for old output
    program.expect(b"x")
    terminal.unstall()
    terminal.expect_raw(b"lines skipped")
    terminal.expect_line("end")
    expected = 0
    for line in terminal.all_lines[terminal.all_lines.index("start") + 1 : -1]:
        if "skipped" in line:
            expected += int(re.search(r"[\d,]+", line)[0].replace(",", ""))
        else:
            assert line == f"中{expected}é"
            expected += 1
    assert expected == total


def test_a_short_burst_reaches_a_slow_terminal_whole(mux):
    program = Puppet(mux).start()
    terminal = mux.attach(bytes_per_second=100_000)
    lines = [f"line {number:015}" for number in range(2000)]
    program.print("\r\n".join(lines))
    terminal.expect_raw(lines[-1].encode())
    assert [line for line in terminal.all_lines if line] == lines


def test_ctrl_c_ends_a_flood_on_a_slow_link(mux):
    terminal = mux.attach(bytes_per_second=50_000)
    terminal.enter("yes flood")
    wait_for(lambda: mux.json("panes")[0]["bytes_out"] > 3 * MEGABYTE)
    seen = len(terminal.raw)
    terminal.type("\x03")
    wait_for(lambda: PROMPT.encode() in terminal.raw[seen:])
    assert len(terminal.raw) - seen < 200_000


def test_a_flood_does_not_starve_its_neighbours(mux):
    flooded = mux.attach("flood", "--", "yes")
    quiet = mux.attach("quiet")
    for number in range(5):
        quiet.enter(f"echo $(({number} + 100))")
        quiet.expect(str(number + 100))
    assert len(mux.json("list")) == 2
    flooded.type("\x03")
    assert flooded.wait() == 130


def test_a_stalled_client_still_gets_the_last_line_and_the_status(mux):
    terminal = mux.attach("main", "--", "sh", "-c", "read go; seq 500000; touch done; exit 3")
    terminal.stall()
    terminal.enter("")
    wait_for((mux.home / "done").exists)
    terminal.unstall()
    assert terminal.wait() == 3
    assert "500000" in terminal.lines


@pytest.mark.own_server
def test_shutdown_does_not_wait_for_a_stalled_client(mux):
    server = mux.spawn([MUXD])
    wait_for(mux.socket.exists)
    terminal = mux.attach("main", "--", "yes")
    terminal.stall()
    wait_for(lambda: mux.client(terminal)["skips"])
    server.send_signal(signal.SIGTERM)
    assert server.wait(15) == -signal.SIGTERM
    mux.new("next", "cat")
    assert [row["name"] for row in mux.json("list")] == ["next"]


def test_a_client_with_a_dead_terminal_can_be_ended(mux):
    terminal = mux.attach("main", "--", "yes")
    terminal.stall()
    wait_for(lambda: mux.client(terminal)["skips"])
    terminal.process.terminate()
    terminal.wait()
    assert terminal.settings() == terminal.initial_settings
    wait_until_equal(lambda: mux.json("clients"), [])


def test_a_stalled_client_can_be_replaced(mux):
    dead = mux.attach("main", "--", "yes")
    dead.stall()
    wait_for(lambda: mux.client(dead)["skips"])
    fresh = mux.terminal(MUXCTL, "attach", "-d", cols=100, rows=30)
    wait_until_equal(lambda: [row["terminal"] for row in mux.json("clients")], [fresh.name])
