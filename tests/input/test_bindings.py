"""tmux's default keys, pressed in a terminal."""

import pytest
from harness import MUXCTL, PROMPT, Puppet, wait_for, wait_until_equal
from harness.desk import (
    CANCEL,
    DOWN,
    LEFT,
    PREFIX,
    RIGHT,
    UP,
    expect_focus,
    expect_gone,
    expect_places,
    expect_status,
    geometry,
    labelled,
    place,
    press,
    shell,
    three_panes,
)

pytestmark = pytest.mark.any_server


def test_vim_top_and_a_shell_side_by_side(mux):
    (mux.home / "notes").write_text("first line\n")
    outer = mux.tmux(MUXCTL, cols=160, rows=40)
    outer.expect(PROMPT)
    outer.enter("vim -u NONE -N -n notes")
    outer.expect("first line")
    outer.keys("C-b", "%", "top", "Enter", "C-b", '"', "echo $((6 * 7))x", "Enter")
    wait_for(lambda: place(outer, "load average") and place(outer, "42x"), "top and the shell")
    assert place(outer, "top - ") == (81, 1)
    assert place(outer, "42x")[0] >= 81 and place(outer, "42x")[1] > 19
    assert "".join(row[80] for row in outer.lines[:39]) == "┬" + "│" * 18 + "├" + "│" * 19
    assert outer.lines[19][81:] == "── 2 sh ".ljust(79, "─")

    outer.keys("C-b", "Left", "o", "second", "Escape")
    expect_places(outer, second=(0, 2))
    wait_until_equal(lambda: outer.cursor, (5, 2))
    expect_status(outer, r"main +0:vim\*")
    outer.keys(":wq", "Enter")
    wait_until_equal((mux.home / "notes").read_text, "first line\nsecond\n")


def test_window_keys(mux):
    terminal = shell(mux)
    terminal.enter("mkdir sub; cd sub; echo in-$((0))")
    terminal.expect("in-0")
    for number in range(1, 10):
        terminal.type(f"{PREFIX}cecho in-$(({number})) ${{PWD##*/}}\r")
        terminal.expect(f"in-{number} sub")
    for key, number in [
        *zip("0123456789", range(10), strict=True),
        *zip("nppl", (0, 9, 8, 9), strict=True),
    ]:
        press(terminal, key)
        terminal.expect(f"in-{number}")
        expect_status(terminal, rf"{number}:sh\*")

    terminal.type(f"{PREFIX}0{PREFIX},\x15my editor\r{PREFIX}$\x15work\r")
    expect_status(terminal, r"^ work +0:my editor\*")
    press(terminal, "&")
    expect_status(terminal, r"y/n")
    terminal.type("n")
    expect_status(terminal, r"0:my editor\*")
    press(terminal, "&y")
    expect_status(terminal, r"^ work +1:sh")
    press(terminal, "0")
    expect_status(terminal, "no window")
    press(terminal, "d")
    assert terminal.wait() == 0
    assert not terminal.screen.alternate
    assert terminal.screen.private_modes == {7, 25}
    assert mux.json("list")[0]["windows"] == 9


def test_pane_keys(mux):
    terminal = three_panes(mux)
    moves = [("o", "AAA"), ("o", "BBB"), (";", "AAA"), (RIGHT, "BBB"), (DOWN, "CCC")]
    for key, label in [*moves, (UP, "BBB"), (LEFT, "AAA"), (LEFT, "BBB"), ("q2", "CCC")]:
        press(terminal, key)
        expect_focus(terminal, label)
    press(terminal, "q")
    for size in ("40x23", "39x11"):
        terminal.expect(size)
    terminal.type("1")
    expect_focus(terminal, "BBB")

    press(terminal, "z")
    expect_places(terminal, AAA=None, BBB=(0, 0))
    expect_status(terminal, r"\*Z")
    press(terminal, "z", "{")
    expect_places(terminal, BBB=(0, 0), AAA=(41, 0))
    expect_focus(terminal, "BBB")
    press(terminal, "}", "z", "o")  # moving on ends the zoom
    expect_places(terminal, AAA=(0, 0), BBB=(41, 0))
    expect_focus(terminal, "CCC")

    press(terminal, " ")
    expect_places(terminal, BBB=(27, 0), CCC=(54, 0))
    press(terminal, " ")
    expect_places(terminal, BBB=(0, 8), CCC=(0, 16))
    press(terminal, "\x1b5")
    expect_places(terminal, BBB=(40, 0), CCC=(0, 12))

    press(terminal, "!")
    expect_places(terminal, AAA=None, CCC=(0, 0))
    expect_status(terminal, r"0:\w+- 1:\w+\*")
    press(terminal, "x")
    expect_status(terminal, "y/n")
    terminal.type("y")
    expect_places(terminal, AAA=(0, 0), CCC=None)
    press(terminal, "xn", "\x1b2")
    expect_places(terminal, AAA=(0, 0), BBB=(0, 12))


def test_arrows_repeat_and_other_keys_reach_the_program(mux):
    terminal, puppet = three_panes(mux), Puppet(mux)
    press(terminal, "\x1b[1;5D" * 3 + "\x1b[1;3A")
    expect_places(terminal, BBB=(38, 0), CCC=(38, 7))
    press(terminal, "\x1b[1;3C" * 2 + "\x1b[1;5B" * 2 + "\x1b[1;5C\x1b[1;5A\x1b[1;3D\x1b[1;3B")
    expect_places(terminal, BBB=(44, 0), CCC=(44, 13))
    press(terminal, UP + LEFT)
    expect_focus(terminal, "AAA")

    mux.run("split", "--", *puppet.argv)
    puppet.print("ready")
    terminal.expect("ready")
    terminal.type(f"{PREFIX}{UP}{DOWN}x{UP}{PREFIX}{PREFIX}{PREFIX}~y")
    puppet.expect(f"x{UP}{PREFIX}y".encode())


def test_keys_typed_straight_after_a_binding_land_in_the_new_pane(mux):
    terminal = shell(mux)
    keys = ["%", '"', "c", "%"]
    terminal.type("".join(f"{PREFIX}{key}echo got-$(({n}))\r" for n, key in enumerate(keys, 1)))
    terminal.expect("got-4")
    first, *others = [pane["id"] for pane in mux.json("panes")]
    assert "got" not in mux.capture(first)
    for number, pane in enumerate(others, 1):
        mux.expect(pane, f"got-{number}")


def test_session_keys_and_choosers(mux):
    for name in ("beta", "gamma"):
        mux.new(name, *labelled(name.upper()))
    mux.run("window", "gamma", "-d", "--name", "logs", "--", *labelled("LOGS"))
    terminal = mux.attach("alpha", "--", *labelled("ALPHA"))
    for key, label in (")", "BETA"), (")", "GAMMA"), ("(", "BETA"), ("L", "GAMMA"), (")", "ALPHA"):
        press(terminal, key)
        expect_focus(terminal, label)

    press(terminal, "s")
    expect_places(terminal, alpha=(1, 0), beta=(1, 1), gamma=(1, 2))
    terminal.type("bet")
    expect_places(terminal, alpha=None, beta=(1, 0), gamma=None)
    terminal.type("\r")
    expect_focus(terminal, "BETA")
    press(terminal, "wlogs\r")
    expect_focus(terminal, "LOGS")
    press(terminal, f"w{UP}\r")
    expect_focus(terminal, "GAMMA")
    press(terminal, "wno such thing")
    terminal.expect("nothing matches")
    terminal.type("\x1b")
    expect_focus(terminal, "GAMMA")

    press(terminal, ":bindings\r")
    terminal.expect("focus --window --next")
    terminal.type("q")
    expect_focus(terminal, "GAMMA")


def test_a_path_at_the_prompt_may_start_from_home(mux):
    (mux.home / "notes").mkdir()
    press(shell(mux), ":split --cwd ~/notes\r")
    wanted = [str(mux.home / "notes")]
    wait_until_equal(lambda: [pane["cwd"] for pane in mux.json("panes")[1:]], wanted)


def test_the_command_prompt(mux):
    terminal = shell(mux)
    press(terminal, ":s\t")
    wait_for(lambda: "split" in (listed := "".join(terminal.lines[-3:-1])) and "swap" in listed)
    terminal.type("pl\t--ri\t")
    expect_status(terminal, "^:split --right$")
    terminal.type("\r")
    wait_until_equal(lambda: geometry(mux), [(0, 1, 40, 22), (41, 1, 39, 22)])
    press(terminal, f":{UP}")
    expect_status(terminal, "^:split --right")
    terminal.type(CANCEL)
    expect_gone(terminal, "split")
    press(terminal, ":splat\r")
    expect_status(terminal, "splat.*split")
    press(terminal, ":rename 'unclosed\r")
    expect_status(terminal, "quot")
    press(terminal, ":panes\r")
    terminal.expect("Esc leaves")
    terminal.type("q")
    terminal.enter("echo still-$((1))")
    terminal.expect("still-1")
