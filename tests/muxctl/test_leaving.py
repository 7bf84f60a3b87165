"""However a client ends, its terminal is as it was found, and one line says why."""

import os
import signal

import pytest
from harness import MUXCTL, PROMPT, Emulator, Puppet, processes, wait_for, wait_until_equal
from harness.terminal import KITTY_KEYBOARD

pytestmark = pytest.mark.any_server

MODES = (
    "\x1b[>1u\x1b[?1049h\x1b[>1u\x1b[?1003h\x1b[?1006h\x1b[?2004h\x1b[?25l"
    "\x1b[?1h\x1b=\x1b[?1004h\x1b[>4;2m\x1b[5 q\x1b[4h\x1b[?7l\x1b[2;9r\x1b[1;41mready"
)


def lose_the_server(mux, terminal):
    status = mux.json("status")
    processes.kill_all([status["keeper_pid"], status["pid"]])


WAYS_OUT = {
    "detach key": (lambda mux, terminal: terminal.type("\x02d"), "detached"),
    "detach": (lambda mux, terminal: mux.run("detach", "main"), "detached"),
    "attach -d": (lambda mux, terminal: mux.attach("-d"), "detached"),
    "SIGTERM": (lambda mux, terminal: os.kill(terminal.pid, signal.SIGTERM), "SIGTERM"),
    "SIGHUP": (lambda mux, terminal: os.kill(terminal.pid, signal.SIGHUP), "SIGHUP"),
    "SIGINT": (lambda mux, terminal: os.kill(terminal.pid, signal.SIGINT), "SIGINT"),
    "kill": (lambda mux, terminal: mux.run("kill", "main"), "main"),
    "shutdown": (lambda mux, terminal: mux.run("shutdown"), "server"),
    "lost server": (lose_the_server, "server"),
}
ENDS_THE_SERVER = dict.fromkeys(["shutdown", "lost server"], pytest.mark.own_server)


@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=ENDS_THE_SERVER.get(way, ())) for way in WAYS_OUT]
)
def test_every_way_out_restores_the_terminal(mux, way):
    leave, reason = WAYS_OUT[way]
    program = Puppet(mux).start()
    terminal = mux.attach(answers=KITTY_KEYBOARD)
    program.print(MODES)
    terminal.expect("ready")
    wanted = Emulator()
    wanted.feed(MODES.encode())
    wait_until_equal(lambda: terminal.screen.modes(), wanted.modes())
    leave(mux, terminal)
    terminal.wait()
    assert terminal.screen.modes() == Emulator().modes()
    assert terminal.settings() == terminal.initial_settings
    assert reason in terminal.text
    assert len(terminal.text.strip().split("\n")) <= 2  # the line may wrap


@pytest.mark.parametrize("flags", [(), ("-r",)], ids=["direct", "composed"])
def test_modes_from_a_repaint_are_undone_in_tmux(mux, flags):
    Puppet(mux).start(size="60x20").print(MODES)
    outer = mux.tmux("dash")
    outer.expect(PROMPT)
    before = outer.modes()
    outer.enter(" ".join(["echo my own line; muxctl attach", *flags]))
    outer.expect("ready")
    wait_for(lambda: outer.modes()["mouse_all_flag"])
    outer.keys("C-b", "d")
    outer.expect("detached")
    assert outer.modes() == before
    assert "my own line" in outer.capture(history=True)


def test_the_users_own_screen_and_scrollback_survive(mux):
    program = Puppet(mux).start()
    terminal = mux.terminal("sh", "-c", "seq 100; exec muxctl attach")
    program.print("inside")
    terminal.expect("inside")
    terminal.type("\x02d")
    terminal.wait()
    shown = [line for line in terminal.all_lines if line]
    assert shown[:-1] == [*map(str, range(1, 101)), "inside"]


def test_the_last_line_does_not_overwrite_the_screen(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    program.print("one\r\ntwo\r\nthree\x1b[H")
    terminal.expect("three")
    terminal.type("\x02d")
    terminal.wait()
    assert [line for line in terminal.all_lines if line][:-1] == ["one", "two", "three"]


def test_closing_the_window_ends_the_client_and_keeps_the_session(mux):
    """With SIGHUP ignored, as under nohup, only the descriptor tells."""
    mux.new("main")
    terminal = mux.terminal("sh", "-c", "trap '' HUP; muxctl attach; echo $? >ended")
    terminal.expect(PROMPT)
    terminal.hang_up()
    wait_until_equal(lambda: mux.written("ended"), f"{128 + signal.SIGHUP}\n")
    wait_until_equal(
        lambda: [(s["state"], s["clients"]) for s in mux.json("list")], [("running", 0)]
    )


@pytest.mark.own_server
def test_attach_needs_a_terminal(mux):
    terminal = mux.terminal("sh", "-c", "muxctl attach </dev/null", cols=200)
    assert terminal.wait() == 1
    assert "terminal" in terminal.text
    assert "\n" not in terminal.text
    assert mux.json("list") == []


@pytest.mark.parametrize("term", ["nonsense", "", None])
@pytest.mark.own_server
def test_an_unknown_term_works(mux, term):
    terminal = mux.attach(env={"TERM": term})
    terminal.enter("echo is $TERM")
    terminal.expect("is xterm-256color")


@pytest.mark.own_server
def test_a_new_shell_opens_with_its_name_and_the_detach_key(mux):
    terminal = mux.attach("work")
    terminal.expect(PROMPT)
    assert "work" in terminal.lines[0]
    assert "Ctrl-b d" in terminal.lines[0]


@pytest.mark.parametrize("disguise", ["", "env -u MUXD_SESSION -u MUXD_PANE "])
def test_a_session_cannot_be_attached_inside_itself(mux, disguise):
    terminal = mux.attach(cols=200)
    terminal.enter(f"{disguise}muxctl attach main; echo status $?")
    terminal.expect("status 1")
    assert "muxctl: " in terminal.text
    assert len(mux.json("clients")) == 1


def test_nesting_works_until_it_would_close_a_cycle(mux):
    outer = mux.attach("a", cols=200)
    outer.enter("muxctl attach b")
    wait_until_equal(lambda: len(mux.json("clients")), 2)
    outer.enter("muxctl attach a; echo status $? in $MUXD_SESSION")
    outer.expect("status 1 in b")
    outer.type("\x02\x02d")
    wait_until_equal(lambda: [row["session"] for row in mux.json("clients")], ["a"])


def test_an_inherited_environment_is_not_taken_for_nesting(mux):
    mux.new("main")
    inherited = {"MUXD_SESSION": "main", "MUXD_PANE": mux.json("panes")[0]["id"]}
    mux.terminal(MUXCTL, "attach", "main", env=inherited).expect(PROMPT)
