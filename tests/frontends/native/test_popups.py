"""`popup`, `menu` and `shell`."""

import signal

import pytest
from harness import MUXCTL, PROMPT, Puppet, processes, wait_for, wait_until_equal
from harness.desk import (
    DOWN,
    PREFIX,
    click,
    expect_focus,
    expect_gone,
    expect_places,
    expect_status,
    labelled,
    place,
    press,
    shell,
)

from muxctl import Refused, SpawnFailed

pytestmark = pytest.mark.any_server


def popup_of(client):
    return wait_for(lambda: client.clients()[0]["popup"], "the popup")


def test_a_popup_takes_keys_and_the_mouse_while_what_is_beneath_draws_on(mux, client):
    beneath, inside = Puppet(mux).start(), Puppet(mux)
    terminal = mux.attach()
    client.bind("C-j", "zoom", table="root")
    waiter = mux.spawn([MUXCTL, "popup", "--size", "50%x10", "--title", "mine", "--", *inside.argv])
    inside.print("\x1b[?1000;1006hINSIDE\r\n")
    expect_places(terminal, mine=(23, 7), INSIDE=(21, 8))
    expect_focus(terminal, "INSIDE")
    beneath.print("\x1b[9;1H" + "b" * 80)
    wait_until_equal(lambda: terminal.lines[8], "b" * 20 + f"│{'INSIDE':38}│" + "b" * 20)
    terminal.type("a\n" + click(22, 9) + click(0, 0))
    inside.expect(f"a\n{click(1, 1)}".encode())
    assert beneath.received == b""

    terminal.resize(100, 30)
    expect_places(terminal, INSIDE=(26, 11))
    assert mux.capture(popup_of(client)).splitlines() == ["INSIDE", *[""] * 7]
    with pytest.raises(Refused, match="open there already"):
        client.popup(["true"])
    waiter.send_signal(signal.SIGKILL)
    expect_gone(terminal, "INSIDE")
    wait_until_equal(lambda: client.clients()[0]["view"], "direct")


def test_from_a_pane_it_opens_on_the_client_that_looks_there_and_gives_its_status(mux, client):
    here = shell(mux)
    pane = client.pane("main")
    there = mux.attach()
    press(there, "c")
    there.enter("echo active-$((1))")
    there.expect("active-1")
    pane.send("muxctl popup -c 'echo asks-$((1)); read n; exit $n'; echo status-$?", enter=True)
    here.expect("asks-1")
    here.enter("7")
    here.expect("status-7")
    assert "asks-1" not in there.text


def test_vim_works_in_a_popup(mux, client):
    client.bind("v", "popup -- vim --clean -n notes")
    outer = mux.tmux(MUXCTL)
    outer.expect(PROMPT)
    outer.keys("C-b", "v")
    outer.expect('"notes"')
    outer.keys("i", "from the popup", "Escape")
    outer.expect("│from the popup")
    outer.keys(":wq", "Enter")
    expect_gone(outer, "│")
    assert mux.written("notes") == "from the popup\n"


def test_copy_mode_paste_and_kill_go_to_the_popup(mux, client):
    terminal = shell(mux)
    client.bind("p", "popup -c 'echo inside; cat'", "message after")
    press(terminal, "p")
    terminal.expect("│inside")
    terminal.type(f"{PREFIX}[kVy{PREFIX}]")
    wait_for(lambda: terminal.text.count("│inside") == 3, "the paste and its echo")
    press(terminal, "xy")
    expect_status(terminal, "^after")
    assert len(client.panes()) == 1


def test_a_popup_can_stay_to_be_read(mux, client):
    puppet = Puppet(mux).start()
    terminal = mux.attach()
    assert client.popup("echo brief; exit 2", stay=True) == 2
    terminal.expect("│brief")
    terminal.type("abqx")
    puppet.expect(b"x")
    expect_gone(terminal, "brief")


def test_a_popup_ends_with_its_client(mux, client):
    terminal = shell(mux)
    waiter = mux.spawn([MUXCTL, "popup", "-c", "echo $$ > pid; exec cat"])
    pid = int(wait_for(lambda: mux.written("pid")))
    assert "is a popup" in mux.run("split", popup_of(client), check=False).stderr
    press(terminal, "d")
    assert waiter.wait() == 1
    wait_for(lambda: not processes.alive(pid), "its program to end")
    with pytest.raises(Refused, match="none is attached"):
        client.popup()


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (5, 3)])
def test_a_tiny_terminal_has_room_for_a_popup_a_menu_and_the_tree(mux, client, size):
    terminal = mux.attach("main", "--", "cat", cols=size[0], rows=size[1])
    client.set("pane_border_status", "top")
    for line in ("popup -- cat", "menu 日本語 a zoom b b zoom", "choose panes"):
        client.bind("t", line)
        sent = client.clients()[0]["bytes_out"]
        press(terminal, "t")
        wait_for(lambda sent=sent: client.clients()[0]["bytes_out"] > sent, "a frame")


def test_a_menu_by_keys(mux, client):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    items = "'One #S' o 'message one' '' Off '' '' '#{?nope,x}' n zoom Two '' 'message two'"
    client.bind("m", f"menu --title Mine {items}")
    press(terminal, "m")
    terminal.expect("╰")
    x, y = place(terminal, "╭─ Mine")
    assert [row[x:] for row in terminal.lines[y + 1 : y + 5]] == [
        "│ One main (o) │",
        "├──────────────┤",
        "│ Off          │",
        "│ Two          │",
    ]
    terminal.type(f"{DOWN}\r")
    expect_status(terminal, "^two")
    press(terminal, "mo")
    expect_status(terminal, "^one")


def test_shell_gives_output_and_status(mux, client):
    done = mux.run("shell", "-c", "pwd; echo oops >&2; exit 4", check=False, cwd="/usr")
    assert (done.returncode, done.stdout) == (4, "/usr\noops\n")
    assert len(client.shell(["seq", "200000"]).output.split()) == 200_000
    with pytest.raises(SpawnFailed, match="cannot start 'nosuch'"):
        client.shell(["nosuch"], detached=True)
    client.shell("mkfifo go; cat go > out", detached=True)
    wait_for((mux.home / "go").exists)
    (mux.home / "go").write_text("late")
    wait_until_equal(lambda: mux.written("out"), "late")


def test_shell_ends_with_its_caller_and_does_not_wait_for_what_it_left(mux, client):
    left = int(client.shell("sleep 99 & echo $!").output)
    assert processes.alive(left)
    processes.kill_all([left])
    caller = mux.spawn([MUXCTL, "shell", "-c", "echo $$ > pid; exec sleep 99"])
    pid = int(wait_for(lambda: mux.written("pid")))
    caller.kill()
    wait_for(lambda: not processes.alive(pid), "the program to end")


def test_from_a_key_shell_runs_where_the_pane_is_and_is_shown(mux, client):
    terminal = shell(mux)
    terminal.enter("cd /usr; echo moved-$((1))")
    terminal.expect("moved-1")
    for line, shown in {
        "shell -- pwd": "^/usr$",
        "shell -- false": "^'false' failed with status 1",
        "shell -d -- false": "^'false' failed with status 1",
        "shell -- seq 3": r"^shell 3/3",
    }.items():
        client.bind("s", line)
        press(terminal, "s")
        expect_status(terminal, shown)
