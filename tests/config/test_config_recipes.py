"""The recipes of docs/config.md, and the samples on the pages beside it, as they are printed."""

import re
import subprocess

import pytest
from harness import PROMPT, ROOT, wait_for, wait_until_equal
from harness.desk import (
    expect_focus,
    expect_gone,
    expect_status,
    labelled,
    press,
    shell,
    three_panes,
)

from muxd.view.variables import VARIABLES

pytestmark = pytest.mark.any_server

DOCS = ROOT / "docs"
RECIPES = dict(
    re.findall(r"^### (.*?)\n.*?```toml\n(.*?)```", (DOCS / "config.md").read_text(), re.S | re.M)
)


def test_alt_arrows(mux, configure):
    configure(RECIPES["Alt-arrows between panes"])
    terminal = three_panes(mux)
    for letter, label in zip("ADCB", ("BBB", "AAA", "BBB", "CCC"), strict=True):
        terminal.type(f"\x1b[1;3{letter}")
        expect_focus(terminal, label)


def test_windows_from_one(mux, configure):
    configure(RECIPES["Windows from 1, renumbered"])
    terminal = shell(mux)
    press(terminal, "c", "c", "1")
    expect_status(terminal, r"1:sh\* 2:sh#? 3:sh-")
    terminal.enter("exit")
    expect_status(terminal, r"^ main  1:sh\S* 2:sh\S*  ")


def test_a_git_branch_and_a_clock(mux, configure):
    configure(RECIPES["A git branch and a clock"])
    subprocess.run(["git", "init", "-qb", "topic", mux.home / "my repo"], check=True)
    terminal = shell(mux)
    expect_status(terminal, r"  \d\d:\d\d$")
    terminal.enter("cd 'my repo'")
    expect_status(terminal, r" topic \d\d:\d\d$")
    terminal.enter("cd")
    expect_gone(terminal, "topic")


def test_an_fzf_session_switcher(mux, configure):
    configure(RECIPES["An fzf session switcher"])
    for name in ("alpha", "my beta"):
        mux.new(name, *labelled(name.upper()))
    terminal = shell(mux)
    press(terminal, "S")
    terminal.expect("3/3")
    terminal.type("bet")
    terminal.expect("1/3")
    terminal.type("\r")
    expect_focus(terminal, "MY BETA")


def test_a_throwaway_shell(mux, configure):
    configure(RECIPES["A throwaway shell"])
    terminal = shell(mux)
    terminal.enter("cd /usr; echo moved-$((1))")
    terminal.expect("moved-1")
    press(terminal, "techo in-$PWD\r")
    terminal.expect("in-/usr")
    assert "throwaway" in terminal.text and "in-/usr" not in mux.capture("main")
    terminal.enter("exit")
    expect_gone(terminal, "throwaway")


def test_y_into_a_clipboard_tool(mux, configure):
    """This xclip is a stand-in. As the real one does, it leaves a child that holds its output."""
    configure(RECIPES["y into a clipboard tool"])
    tool = mux.home / "xclip"
    tool.write_text('#!/bin/sh\ntext=$(cat); sleep 1 & echo "$*: $text" > ~/clipboard')
    tool.chmod(0o755)
    terminal = shell(mux, env={"PATH": f"{mux.home}:{mux.env['PATH']}"})
    press(terminal, "[Vy")
    wait_until_equal(lambda: mux.written("clipboard"), f"-selection clipboard: {PROMPT}\n")


def test_a_hook_that_logs(mux, configure):
    configure(RECIPES["A hook that logs"])
    mux.new("my job", "sh", "-c", "exit 3")
    line = wait_for(lambda: mux.written("exits.log"))
    assert re.fullmatch(r"\d\d:\d\d:\d\d my job %\d+ status 3\n", line)


@pytest.mark.parametrize("page", ["config", "history", "windows", "options"])
def test_the_samples_on_a_page_load(configure, client, page):
    samples = re.findall(r"```toml\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.S)
    warnings = []
    client.on_notice = warnings.append
    for sample in samples:
        configure(sample)
    assert samples and not warnings


@pytest.mark.parametrize(("shell_name", "argv"), [("bash", ["--norc"]), ("zsh", ["-f"])])
def test_the_lines_that_mark_a_shells_prompts(mux, client, shell_name, argv):
    (line,) = re.findall(
        rf"(.*)# at the end of ~/.{shell_name}rc", (DOCS / "history.md").read_text()
    )
    (mux.home / "marks").write_text(line)
    terminal = shell(mux, "main", "--", shell_name, *argv)
    for typed, shown in (". ./marks; echo set-$((1))", "set-1"), ("seq 98 100", "100"):
        terminal.enter(typed)
        wait_for(lambda shown=shown: f"\n{shown}\n{PROMPT}" in terminal.text, "the next prompt")
    press(terminal, "O")
    wait_until_equal(client.buffer, b"98\n99\n100")


def test_every_variable_is_on_its_page():
    section = (DOCS / "config.md").read_text().partition("\n### Variables\n")[2].split("\n#")[0]
    assert VARIABLES.keys() <= set(re.findall(r"`(\w+)`", section))
