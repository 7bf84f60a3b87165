"""Notifications, from their source to a terminal. Each test's server has had none before."""

import json
import re

from harness import ROOT, Puppet, killing, wait_for, wait_until_equal
from harness.states import claim, expect_state, notifications

PAGE = (ROOT / "docs/attention.md").read_text(encoding="utf-8")


def bodies(terminal):
    return [body for _, body in notifications(terminal)]


def test_each_kind_reaches_the_terminal_once_with_its_source_unless_it_is_off(mux, client):
    puppet = Puppet(mux).start("far")
    far = client.session("far")
    far.pane.window.rename("w")
    earlier, terminal = mux.attach("old", "--", "cat"), mux.attach("main", "--", "cat")
    client.session("main").set_state("blocked", "in focus")
    client.notify("plain", title="a;b")
    puppet.print("\x1b]9;nine\a\x1b]99;e=1;G1sySg\a\x1b]777;notify;t;b\a" + claim("done", "built"))
    expected = [
        ("[muxd] a,b", "plain"),
        ("[far:0.0 w]", "nine"),
        ("[far:0.0 w]", "\\x1b[2J"),
        ("[far:0.0 w] t", "b"),
        ("[far:0.0 w] done", "built"),
    ]
    wait_until_equal(lambda: notifications(terminal), expected)

    for kind in ("program", "command", "blocked"):
        far.set(f"notify_{kind}", False)
    far.notify("off")
    puppet.print("\x1b]9;off\a" + claim("blocked", "off") + claim("error", "on"))
    wait_until_equal(lambda: notifications(terminal), [*expected, ("[far:0.0 w] error", "on")])
    assert notifications(earlier) == []


def test_a_terminal_gets_the_form_that_it_understands(mux, client):
    client.new("4;1", ["cat"])
    for env, form in [
        (
            {"TERM": "xterm-kitty"},
            rb"\]99;i=(\w+):d=0;\[4;1:0.0 cat\]\x1b\\\x1b\]99;i=\1:p=body;hi",
        ),
        ({"LC_TERMINAL": "iTerm2"}, rb"\]9;\[4;1:0.0 cat\]: hi"),
        ({"TERM": "alacritty"}, rb"\]777;notify;.*;hi\x1b\\\a"),
    ]:
        terminal = mux.attach("4;1", env=env)
        client.session("4;1").notify("hi")
        wait_for(lambda: re.search(form, terminal.raw), form)  # noqa: B023
    client.set("notify_with", "message")
    client.notify("in words")
    terminal.expect("[muxd] in words")


def test_past_ten_in_a_second_they_are_summarised(mux):
    puppet, terminal = Puppet(mux).start(), mux.attach()
    puppet.print("".join(f"\x1b]9;n{number}\a" for number in range(250)))
    wait_for(lambda: len(notifications(terminal)) > 10, "the summary")
    *each, (title, body) = notifications(terminal)
    assert [body for _, body in each] == [f"n{number}" for number in range(10)]
    assert (title, "n249" in body) == ("[muxd] 240 more notifications", True)


def test_a_noisy_pane_does_not_crowd_out_a_question(mux, client):
    noisy, asking = Puppet(mux).start(), client.new("asking", ["cat"])
    noisy.print("\x1b]9;noise\a" * 20 + "one")
    mux.expect("main", "one")
    asking.set_state("blocked", "Deploy?")
    noisy.print("\x1b]9;noise\a" * 300 + "two")
    mux.expect("main", "two")
    terminal = mux.attach()
    wait_for(lambda: any("Deploy?" in body for body in bodies(terminal)), "the question")


def test_they_wait_for_an_attach_through_restarts_and_a_hook_hears_at_once(mux, client):
    mux.configure(re.search(r"```toml\n(\[hooks.*?)```", PAGE, re.DOTALL)[1])
    (program := mux.home / "push").write_text('#!/bin/sh\necho "$@" >>"$HOME/pushed"\n')
    program.chmod(0o700)
    session = client.new("main", ["cat"])
    client.set_environment("PATH", f"{mux.home}:{mux.env['PATH']}")
    session.notify("first")
    session.set_state("blocked", "answered meanwhile")
    wait_for(lambda: mux.written("pushed").count("\n") == 2, "the hooks")
    assert "main" in mux.written("pushed") and "answered meanwhile" in mux.written("pushed")
    client.upgrade()
    session.set_state("done", "second")
    killing.crash(mux)
    terminal = mux.attach()
    wait_until_equal(lambda: bodies(terminal), ["first", "second"])
    killing.crash(mux)
    client.notify("third")
    wait_until_equal(lambda: bodies(terminal), ["first", "second", "third"])


def test_the_recipe_for_an_agents_hooks(mux, client):
    hooks = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])["hooks"]
    lines = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
    pane = client.new("main", ["sh", "-c", 'while read -r line; do sh -c "$line"; done']).pane
    for event, state in [
        ("UserPromptSubmit", "working"),
        ("PermissionRequest", "blocked"),
        ("PostToolUse", "working"),
        ("StopFailure", "error"),
        ("Stop", "done"),
    ]:
        pane.send(lines[event], enter=True)
        expect_state(pane, state)
    assert mux.spawn(["sh", "-c", lines["PermissionRequest"]]).wait() == 0
    assert pane.state().state == "done"  # outside muxd it does nothing


def test_a_terminal_that_shows_one_a_second_gets_the_most_urgent_first_in_the_next(mux, client):
    terminal = mux.attach("main", "--", "cat", env={"TERM_PROGRAM": "ghostty"})
    panes = [client.new(name, ["cat"]).pane for name in ("a", "b", "c", "d")]
    mux.client(terminal)
    for pane, state in zip(panes, ("done", "done", "blocked", "error"), strict=True):
        pane.set_state(state, f"{state} text")
    wait_for(lambda: "error text" in str(notifications(terminal)), "the last")
    first, *later = (" ".join(each) for each in notifications(terminal))
    assert "done text" in first and len(later) < 3
    assert "blocked text" in later[0].split(" | ")[0] or len(later) == 2
