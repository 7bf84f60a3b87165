"""Floating panes, as a user at a terminal and a script see them."""

import pytest
from harness import PROMPT, Puppet, killing, processes, rebooting, wait_for, wait_until_equal
from harness.desk import (
    click,
    drag,
    expect_focus,
    expect_gone,
    expect_places,
    labelled,
    press,
    report,
    shell,
)

from muxctl import Refused

pytestmark = pytest.mark.any_server

SHIFT_RIGHT, CTRL_DOWN = "\x1b[1;2C", "\x1b[1;5B"


def floats(mux):
    rows = (row for row in mux.json("panes") if row["floating"])
    keys = ("window", "x", "y", "cols", "rows", "hidden")
    return {row["name"]: tuple(row[key] for key in keys) for row in rows}


def open_float(mux, label, *flags):
    return mux.run("float", "--name", label.lower(), *flags, "--", *labelled(label)).stdout.strip()


def open_scratch_shell(terminal):
    """Keys that come before the prompt are echoed first, so output would follow the prompt."""
    press(terminal, "f")
    terminal.expect("│" + PROMPT.strip())


def test_the_scratch_shell_runs_on_while_hidden_and_leaves_a_bare_terminal(mux, client):
    terminal = shell(mux)
    open_scratch_shell(terminal)
    terminal.enter("x=kept; echo in-$((1))")
    terminal.expect("│in-1")
    assert mux.json("panes")[0]["rows"] == 24
    press(terminal, "f")
    expect_gone(terminal, "in-1")
    wait_until_equal(lambda: client.clients()[0]["view"], "direct")
    terminal.enter("echo beneath-$x-")
    terminal.expect("beneath--")
    press(terminal, "f")
    terminal.enter("echo above-$x")
    terminal.expect("│above-kept")


def test_the_scratch_pane_follows_the_user_and_a_named_one_stays(mux):
    terminal = mux.attach("main", "--", *labelled("FIRST"))
    mux.run("window", "-d", "--", *labelled("SECOND"))
    open_float(mux, "NAMED", "--size", "20x4", "--at", "55,0")
    scratch = mux.run("float", "--", *labelled("SCRATCH")).stdout.strip()
    expect_focus(terminal, "SCRATCH")
    press(terminal, "n")
    terminal.expect("SECOND")
    expect_gone(terminal, "NAMED")
    expect_focus(terminal, "SCRATCH")
    press(terminal, "l")
    terminal.expect("FIRST")
    expect_focus(terminal, "SCRATCH")
    mux.run("kill", "main:0")
    terminal.expect("SECOND")
    terminal.expect("SCRATCH")
    assert [row["id"] for row in mux.json("panes") if row["floating"]] == [scratch]


def test_the_scratch_pane_stays_with_a_client_that_is_using_it(mux):
    typist = mux.attach("main", "--", *labelled("FIRST"))
    mux.run("float", "--", *labelled("SCRATCH"))
    other = mux.attach()
    press(other, "o", "c")
    other.expect(PROMPT)
    typist.type("mine")
    typist.expect("│mine")
    assert "SCRATCH" not in other.text


def test_the_scratch_pane_stays_in_its_session_when_its_window_leaves(mux):
    mux.new("other", "cat")
    mux.new("main", "cat")
    mux.run("window", "main", "-d", "--", "cat")
    scratch = mux.run("float", "main:0", "--", "cat").stdout.strip()
    mux.run("move", "main:0", "other")
    assert mux.json("panes", scratch)[0]["session"] == "main"


def test_they_overlap_and_the_focus_raises_one(mux):
    terminal = mux.attach("main", "--", *labelled("BASE"))
    open_float(mux, "LOWER", "--size", "30x8", "--at", "10,5")
    open_float(mux, "UPPER", "--size", "30x8", "--at", "8,4")
    expect_gone(terminal, "LOWER")
    expect_focus(terminal, "UPPER")
    terminal.type(click(38, 11))
    expect_focus(terminal, "LOWER")
    expect_gone(terminal, "UPPER")
    terminal.type(click(70, 20))
    expect_focus(terminal, "BASE")
    terminal.expect("LOWER")


def test_keys_and_the_mouse_move_and_resize_one(mux):
    terminal = mux.attach("main", "--", *labelled("BASE"))
    open_float(mux, "AAA", "--size", "30x8", "--at", "10,5")
    expect_places(terminal, AAA=(11, 6))
    press(terminal, SHIFT_RIGHT, CTRL_DOWN)
    wait_until_equal(lambda: floats(mux), {"aaa": (0, 15, 6, 28, 7, False)})
    expect_places(terminal, AAA=(15, 6))
    terminal.type(drag((20, 5), (16, 2)))
    expect_places(terminal, AAA=(11, 3))
    terminal.type(drag((39, 10), (49, 12)))
    wait_until_equal(lambda: floats(mux), {"aaa": (0, 11, 3, 38, 9, False)})
    wait_for(lambda: "╯" in terminal.lines[12], "the new frame")
    terminal.type(drag((10, 5), (0, 9)))
    wait_until_equal(lambda: floats(mux), {"aaa": (0, 1, 3, 48, 9, False)})
    terminal.resize(20, 6)
    wait_until_equal(lambda: floats(mux), {"aaa": (0, 1, 1, 18, 4, False)})
    terminal.resize(80, 24)
    wait_until_equal(lambda: floats(mux), {"aaa": (0, 1, 3, 48, 9, False)})


def test_a_program_in_one_gets_the_mouse_and_copy_mode_works_there(mux):
    terminal = mux.attach("main", "--", *labelled("BASE"))
    inside = Puppet(mux)
    mux.run("float", "--size", "30x8", "--at", "10,5", "--", *inside.argv)
    inside.print("\x1b[?1000;1006hINSIDE\r\n")
    expect_focus(terminal, "INSIDE")
    terminal.type(report(0, 13, 7))
    inside.expect(report(0, 2, 1).encode())
    mux.run("set", "copy_keys", "vi")
    press(terminal, "[kVy")
    wait_until_equal(lambda: mux.run("buffer", check=False).stdout.strip(), "INSIDE")


def test_a_tiled_pane_floats_and_is_tiled_again(mux, client):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    with pytest.raises(Refused, match="only tiled pane"):
        client.pane("main").float_pane()
    mux.run("split", "--right", "--", *labelled("BBB"))
    press(terminal, "@")
    terminal.expect("│BBB ")
    wait_until_equal(lambda: [p["cols"] for p in mux.json("panes")], [80, 62])
    with pytest.raises(Refused, match="cannot be split"):
        client.pane("main").split()
    press(terminal, "@")
    wait_until_equal(lambda: [p["cols"] for p in mux.json("panes")], [40, 39])
    expect_focus(terminal, "BBB")


def test_one_lies_above_a_zoomed_pane_and_can_be_zoomed_itself(mux):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    mux.run("split", "--right", "--", *labelled("BBB"))
    press(terminal, "z")
    expect_gone(terminal, "AAA")
    open_float(mux, "CCC")
    expect_focus(terminal, "CCC")
    assert "BBB" in terminal.text and "AAA" not in terminal.text
    press(terminal, "z")
    expect_gone(terminal, "BBB")
    press(terminal, "z")
    terminal.expect("│CCC")


def test_layouts_and_synchronized_typing_leave_them_out(mux):
    terminal = mux.attach("main", "--", *labelled("AAA"))
    mux.run("split", "--right", "--", *labelled("BBB"))
    hidden = Puppet(mux)
    mux.run("float", "--", *hidden.argv)
    mux.run("float")
    for command in ("layout tiled", "rotate", "swap", "focus --next", "focus --next", "sync"):
        mux.run(*command.split())
    terminal.type("typed\n")
    wait_for(lambda: terminal.text.count("typed") == 2, "both echoes")
    assert hidden.received == b""
    assert floats(mux)["scratch"][-1]


def test_one_takes_the_place_of_the_last_tiled_pane(mux):
    terminal = shell(mux)
    open_float(mux, "AAA")
    mux.run("float", "--name", "aaa")
    terminal.enter("exit")
    expect_places(terminal, AAA=(0, 0))
    assert floats(mux) == {}


def test_a_program_is_not_mistaken_for_the_scratch_shell(mux):
    mux.new("main", "cat")
    mux.run("float")
    for hidden in (False, True):
        mux.run("float", "--", "sleep", "100")
        assert {name: row[-1] for name, row in floats(mux).items()} == {
            "scratch": False,
            "sleep": hidden,
        }


def test_new_pane_takes_tmuxs_flags(mux):
    terminal = mux.attach("main", "--", *labelled("BASE"))
    place = ("-x", "50%", "-y", "5", "-X", "7", "-Y", "3")
    mux.run("tmux", "--", "new-pane", *place, "-m", "gone #{pane_dead_status}", "echo AAA; exit 3")
    terminal.expect("│gone 3")
    listed = mux.run("tmux", "--", "list-panes", "-F", "#{pane_flags} #{pane_x},#{pane_y}").stdout
    assert listed.splitlines() == ["- 0,0", "*F 7,3"]
    assert floats(mux) == {None: (0, 7, 3, 40, 5, False)}
    terminal.type("\r")
    wait_until_equal(lambda: floats(mux), {})
    expect_focus(terminal, "BASE")


@pytest.mark.own_server
def test_they_come_through_an_upgrade_a_crash_and_a_reboot(mux):
    terminal = shell(mux)
    mux.run("window", "-d")
    open_float(mux, "HIDDEN", "--size", "50%x6", "--at", "3,2")
    mux.run("float", "--name", "hidden")
    open_scratch_shell(terminal)
    terminal.enter("echo in-$((1))")
    terminal.expect("│in-1")
    before = floats(mux)
    mux.run("upgrade", "--force")
    killing.crash(mux)
    assert floats(mux) == before
    press(terminal, "n")
    terminal.enter("echo in-$((2))")
    terminal.expect("│in-2")
    before = floats(mux)
    assert before["scratch"][0] == 1
    rebooting.reboot(mux)
    terminal = mux.attach()
    terminal.expect("scratch")
    assert floats(mux) == before
    press(terminal, "p")
    wait_until_equal(lambda: floats(mux)["scratch"][0], 0)


def test_a_workspace_file_describes_them_and_save_writes_them(mux):
    (mux.home / "w.toml").write_text(
        'name = "w"\n[[windows]]\ncolumns = ["", ""]\nfloating = [\n'
        '{ name = "log", command = ["cat"], size = "20x50%", at = [3, 2], hidden = true },\n'
        '{ name = "scratch", focus = true }]\n'
    )
    wanted = {"log": (0, 4, 3, 18, 10, True), "scratch": (0, 9, 3, 62, 17, False)}
    mux.run("up", "-d", "w.toml", cwd=mux.home)
    assert floats(mux) == wanted
    mux.run("save", "w", "again.toml", cwd=mux.home)
    mux.run("kill", mux.json("panes")[2]["id"])
    mux.run("up", "-d", "w.toml", cwd=mux.home)
    assert (floats(mux), len(mux.json("panes"))) == (wanted, 4)
    mux.run("kill", "w")
    mux.run("up", "-d", "again.toml", cwd=mux.home)
    assert floats(mux) == wanted
    assert [row["name"] for row in mux.json("panes") if row["focused"]] == ["scratch"]


def test_the_scratch_pane_keeps_the_keys_in_a_new_window(mux):
    terminal = mux.attach("main", "--", *labelled("FIRST"))
    mux.run("float", "--", *labelled("SCRATCH"))
    press(terminal, "c")
    expect_gone(terminal, "FIRST")
    terminal.type("typed")
    terminal.expect("│typed")


@pytest.mark.parametrize(
    ("commands", "home"),
    [
        (["swapw -s a:0 -t b:0"], "a"),
        (["new -d -s g -t a", "neww -k -t g:0 cat"], "a"),
        (["neww -d -t a cat", "killp -a -t a:0.0", "respawnw -k -t a:0"], "a"),
        (["linkw -s a:0 -t b:5", "kill-session -t a"], "b"),
        (["linkw -d -s a:0 -t a:1", "neww -d -t a cat", "killw -a -t a:0"], None),
    ],
)
def test_the_scratch_pane_is_in_a_session_or_has_ended(mux, commands, home):
    for name in "ab":
        mux.new(name, "cat")
    scratch = mux.json("panes", mux.run("float", "a", "--", "cat").stdout.strip())[0]
    for command in commands:
        mux.run("tmux", "--", *command.split())
    found = (row["session"] for row in mux.json("panes") if row["id"] == scratch["id"])
    assert next(found, None) == home
    wait_until_equal(lambda: processes.alive(scratch["pid"]), home is not None)


def test_a_swap_hides_nothing_and_a_tiled_pane_is_no_longer_the_scratch_one(mux):
    mux.new("main", "cat")
    for _ in range(2):
        scratch = mux.run("float", "--", "cat").stdout.strip()
    mux.run("swap", "main:0.0", scratch)
    assert floats(mux) == {None: (0, 9, 3, 62, 17, False)}
    assert mux.json("panes", scratch)[0]["name"] is None


@pytest.mark.own_server
def test_the_scratch_pane_of_a_shared_window_keeps_its_session_through_a_crash(mux):
    for name in "ab":
        mux.new(name, "cat")
    for command in ("window a -d -- cat", "link a:1 b", "focus b:1", "float b:1 -- cat"):
        mux.run(*command.split())
    killing.crash(mux)
    mux.run("focus", "b:0")
    assert [(row["session"], row["window"]) for row in mux.json("panes") if row["floating"]] == [
        ("b", 0)
    ]
