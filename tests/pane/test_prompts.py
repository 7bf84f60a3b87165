"""Real shells with two-line prompts, cleared, resized, split and left: no line goes or doubles."""

import pytest
from harness import wait_for, wait_until_equal

from muxctl import Client

pytestmark = pytest.mark.any_server

TOP = "T" + "-" * 48 + ">"
SHELLS = {
    "bash": (".bashrc", f"PS1='{TOP}\\n$ '"),
    "zsh": (".zshrc", f"PS1=$'{TOP}\\n$ '"),
    "fish": (
        ".config/fish/config.fish",
        f"set fish_greeting; function fish_prompt; echo '{TOP}'; echo -n '$ '; end",
    ),
}


class Desk:
    """A shell in a pane, with tmux as the user's terminal."""

    def __init__(self, mux, client, kind):
        name, text = SHELLS[kind]
        (mux.home / name).parent.mkdir(parents=True, exist_ok=True)
        (mux.home / name).write_text(text)
        # Without this folder, fish starts a long job that reads every man page.
        (mux.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        mux.new("main", kind)
        self.mux, self.pane, self.printed, self.prompts = mux, client.pane("main"), [], 1
        self.attach()

    def attach(self):
        self.outer = self.mux.tmux("muxctl", "attach", "main")
        self.outer.expect_line("$")

    def print(self, count):
        first = len(self.printed) + 1
        self.printed += [f"line{number}" for number in range(first, first + count)]
        self.prompts += 1
        self.outer.enter(f"seq -f line%g {first} {first + count - 1}")
        self.pane.wait(rf"^{self.printed[-1]}\n.*\n\$ *$", timeout=20)

    def redrawn_after(self, act):
        before = self.pane.info()["bytes_out"]
        act()
        wait_for(lambda: self.pane.info()["bytes_out"] > before, "the shell to draw")
        self.pane.wait_idle(0.05)

    def resize(self, cols, rows=24):
        self.redrawn_after(lambda: self.outer.resize(cols, rows))

    def lines(self):
        return self.pane.capture(history=True, join=True).splitlines()

    def check(self):
        def seen():
            lines = self.lines()
            # Every row of a prompt's first line has dashes, so a stale piece counts as one more.
            return [x for x in lines if x.startswith("line")], sum("--" in x for x in lines)

        wait_until_equal(seen, (self.printed, self.prompts))


@pytest.fixture(params=SHELLS)
def desk(mux, request):
    with Client(mux.socket) as client:
        yield Desk(mux, client, request.param)


@pytest.mark.own_server
def test_a_days_work_keeps_every_line_once(mux, desk):
    desk.print(40)
    for _ in range(8):
        desk.redrawn_after(lambda: desk.outer.keys("C-l"))
        desk.prompts += 1
        desk.print(2)
    desk.check()
    assert [x for x in desk.outer.capture(history=True) if x.startswith("line")] == desk.printed
    for cols in (30, 80, 45, 20, 100, 80):
        desk.resize(cols)
        desk.check()
    desk.print(30)
    desk.redrawn_after(lambda: mux.run("split", "-d", "--right", "--", "cat"))
    desk.print(3)
    desk.outer.keys("C-b", "d")
    desk.outer.expect("detached")
    desk.redrawn_after(lambda: mux.run("kill", "%1"))
    desk.attach()
    desk.print(3)
    desk.check()


def test_a_prompt_at_the_top_of_the_screen_is_not_left_behind(desk):
    for cols, rows in ((30, 24), (80, 24), (80, 12), (25, 30), (80, 24)):
        desk.resize(cols, rows)
        desk.check()


def test_a_prompt_that_marks_itself_is_not_left_behind(mux, client, monkeypatch):
    name, text = SHELLS["zsh"]
    monkeypatch.setitem(SHELLS, "zsh", (name, f'{text}\neval "$(muxctl integration zsh)"'))
    desk = Desk(mux, client, "zsh")
    desk.print(3)
    for cols in (40, 30, 80, 45):
        desk.resize(cols)
        desk.check()


def test_a_half_typed_line_is_there_once(desk):
    desk.print(30)
    desk.redrawn_after(lambda: desk.outer.type("echo " + "x" * 60))
    for cols in (30, 80, 55, 25, 100):
        desk.resize(cols)
        desk.check()
        assert "".join(desk.lines()).count("x") == 60
