"""With nothing to do, no process wakes up."""

from pathlib import Path

from harness import PROMPT, processes, wait_for


def expect_silence(mux, *terminals):
    """Work that follows activity, such as compressing the history, may finish first."""
    status = mux.json("status")
    pids = [status["pid"], status["keeper_pid"], *(terminal.pid for terminal in terminals)]
    processes.await_rest(pids)


def test_an_idle_server_and_its_clients_make_no_wake_ups(mux):
    composed, direct = mux.attach(cols=100), mux.attach()
    direct.type("\x1b")
    direct.enter("\x15seq 3000")
    composed.expect("2999")
    expect_silence(mux, composed, direct)


def test_a_stalled_client_costs_nothing(mux):
    terminal = mux.attach()
    terminal.expect(PROMPT)
    terminal.stall()
    terminal.enter("seq 300000")
    mux.expect("main", "299999")
    expect_silence(mux, terminal)


def test_input_for_a_wedged_program_costs_nothing(mux):
    terminal = mux.attach("main", "--", "sh", "-c", "stty raw -echo; echo ready; exec sleep 100")
    terminal.expect("ready")
    terminal.type("x" * 1_000_000)
    wait_for(lambda: mux.json("panes")[0]["input_unread_seconds"])
    expect_silence(mux, terminal)


def test_a_program_that_closes_its_terminal_costs_nothing_and_can_return(mux):
    script = (
        "mkfifo go; stty raw -echo; exec <&- >&- 2>&-; touch closed;"
        "cat go >/dev/null; echo back >/dev/tty; exec sleep 100"
    )
    terminal = mux.attach("main", "--", "sh", "-c", script)
    wait_for((mux.home / "closed").exists)
    terminal.type("x" * 100_000)
    expect_silence(mux, terminal)
    (mux.home / "go").write_text("")
    terminal.expect("back")


def test_a_server_does_not_load_openssl(mux):
    mux.new("main")
    wait_for(lambda: any(mux.state.rglob("*.toml")), "the first save")
    libraries = Path(f"/proc/{mux.json('status')['pid']}/maps").read_text()
    assert "libghostty" in libraries and "libcrypto" not in libraries
