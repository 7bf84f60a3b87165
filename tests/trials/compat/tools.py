"""fzf and tmuxinator, used from a terminal as a person would use them."""

from functools import partial

from compat import installing
from compat.sandbox import PATIENCE, Pair, Sandbox, expect
from harness import PROMPT, wait_for

_PROJECT = """\
name: shop
root: ~/shop
startup_window: servers
pre_window: export STAGE=trial
windows:
  - editor:
      layout: main-vertical
      panes:
        - echo "one $STAGE" > one
        - echo "two $STAGE" > two
        - echo "three $STAGE" > three
  - servers: echo serving-$((6 * 7))
  - logs:
      root: ~/shop/logs
      panes:
        - echo "four $STAGE" > four
"""


def choose_with(command, panes, sandbox, ending="\r", result="banana\nstatus 0\n"):
    """`panes` lists `pane_active` for each pane while the finder is open. A popup is no pane."""
    terminal = sandbox.attached()
    sandbox.write("fruit", "apple\nbanana\ncherry\n")
    layout = sandbox.show("#{window_layout}")
    terminal.enter(f"clear; echo beneath-$((6 * 7)); ({command} < fruit; echo status $?) > result")
    terminal.expect("3/3", PATIENCE)
    # fzf takes the whole pane if tmux refuses, and would then still give the right result.
    terminal.expect("beneath-42", PATIENCE)
    expect(lambda: sandbox.tmux("list-panes", "-F", "#{pane_active}").split(), panes, "the panes")
    terminal.type("ban")
    terminal.expect("1/3", PATIENCE)
    terminal.type(ending)
    expect(lambda: sandbox.read("result"), result, "the result")
    expect(lambda: sandbox.show("#{window_layout}"), layout, "the layout")
    wait_for(lambda: "1/3" not in terminal.text, "the finder to leave the screen", PATIENCE)
    terminal.enter("echo after-$((6 * 7))")
    terminal.expect("after-42", PATIENCE)


def start_project(tmuxinator, sandbox):
    sandbox.write(".config/tmuxinator/shop.yml", _PROJECT)
    (sandbox.home / "shop/logs").mkdir(parents=True)
    # tmuxinator asks before it uses any tmux that is newer than itself.
    quietly = "--suppress-tmux-version-warning=true"
    terminal = sandbox.terminal(*tmuxinator, "start", "shop", quietly)
    terminal.expect("serving-42")
    for name in ("one", "two", "three", "logs/four"):
        wanted = f"{name.removeprefix('logs/')} trial\n"
        expect(partial(sandbox.read, f"shop/{name}"), wanted, f"the file {name}")
    windows = sandbox.tmux("list-windows", "-t", "shop", "-F", "#I #W #{window_panes}")
    assert windows == "0 editor 3\n1 servers 1\n2 logs 1", f"the windows are {windows!r}"
    edges = "#{pane_at_left}#{pane_at_top}#{pane_at_bottom}"
    panes = sandbox.tmux("list-panes", "-t", "shop:editor", "-F", edges).split()
    assert panes == ["111", "010", "001"], f"the layout is not main-vertical: {panes}"
    terminal.expect(PROMPT, PATIENCE)
    terminal.enter("echo typed-$((6 * 7))")
    terminal.expect("typed-42", PATIENCE)
    status = sandbox.terminal(*tmuxinator, "stop", "shop", quietly).wait()
    assert status == 0, f"tmuxinator stop exited with {status}"
    terminal.wait()
    assert sandbox.ask("has-session", "-t", "shop").status == 1, "the session is still there"


def run(programs, scratch, report):
    # conda-forge's fzf leaves this script out, but Debian's has it.
    installing.require("fzf-tmux", "from the system's fzf package")
    fzf = installing.fzf(scratch)
    tmuxinator, variables = installing.tmuxinator(scratch)
    checks = {
        "fzf --tmux": partial(choose_with, "fzf --tmux", ["1"]),
        "fzf --tmux, cancelled": partial(
            choose_with, "fzf --tmux bottom,40%", ["1"], ending="\x03", result="status 130\n"
        ),
        "fzf-tmux, below": partial(choose_with, "fzf-tmux -d 10", ["0", "1"]),
        "fzf-tmux, at the left": partial(choose_with, "fzf-tmux -l 30%", ["1", "0"]),
        "fzf-tmux -p": partial(choose_with, "fzf-tmux -p", ["1"]),
        "tmuxinator": partial(start_project, tmuxinator),
    }

    def failure(check, program):
        with Sandbox(program, fzf, **variables) as sandbox:
            return report.attempt(check, sandbox)

    failures = {
        name: Pair(*(failure(check, program) for program in programs))
        for name, check in checks.items()
    }
    report.checks("tools that do their job", failures)
