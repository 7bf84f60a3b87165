"""What an attached user sees of the panes that need them."""

import re

import pytest
from harness import wait_for
from harness.desk import CANCEL, DOWN, expect_gone, expect_status, labelled, press, three_panes
from harness.states import expect_state

pytestmark = pytest.mark.any_server


def test_borders_and_the_status_line_mark_what_needs_the_user(mux, client):
    terminal = three_panes(mux)
    left, top, _ = client.panes()
    other = client.new("other", ["cat"])
    client.set("status_right", "theme")
    for target, state in ((left, "blocked"), (top, "error"), (other, "done")):
        target.set_state(state)
    expect_status(terminal, r"0:cat\*\? +theme ✓ other$")
    assert "↑ ✗ error" in terminal.lines[11]
    assert [row[40] for row in terminal.lines[21:23]] == ["←", "?"]
    other.rename("renamed")
    expect_status(terminal, "✓ renamed$")
    other.kill()
    left.set_state("working")
    expect_status(terminal, r"0:cat\*✗ +theme$")
    client.set("attention_marks", False)
    expect_gone(terminal, "✗")


def test_a_single_pane_stays_in_the_direct_view(mux, client):
    terminal, other = mux.attach("main", "--", "cat"), client.new("other", ["cat"])
    client.session("main").set_state("blocked")
    other.set_state("error", "unique")
    terminal.expect_raw(b"unique")
    assert (mux.client(terminal)["view"], terminal.text.strip()) == ("direct", "")


def test_the_overview_is_live_and_goes_to_the_most_urgent(mux, client):
    terminal = mux.attach("main", "--", "cat")
    build, ask = (client.new(name, labelled(name.upper())).pane for name in ("build", "ask"))
    build.set_state("working", "linking", progress=40)
    ask.set_state("blocked", "Deploy?")
    press(terminal, "a")
    terminal.expect("ASK")
    rows = [
        r"\? blocked +\d+s  ask:0.0 +cat +Deploy\?",
        r"… working .* 40%  linking",
        "idle .* main",
    ]
    assert all(map(re.search, rows, terminal.lines))
    age = terminal.lines[0]
    wait_for(lambda: terminal.lines[0] != age, "the age to go up")
    ask.send("x", enter=True)
    terminal.expect_line("x")
    terminal.type(DOWN)
    terminal.expect("BUILD")
    build.set_state("error", "broke")
    terminal.expect("broke")
    terminal.type("\r")
    expect_state(build, "idle")
    press(
        terminal,
        "a",
    )
    terminal.type("\r")
    wait_for(lambda: mux.client(terminal)["pane"] == ask.id, "the move")

    failed = client.new("failed", ["sh", "-c", "echo the reason; exit 1"])
    expect_state(failed, "error")
    press(terminal, "a")
    terminal.type("failed\r")
    expect_state(failed, "idle")
    terminal.expect("the reason")
    terminal.type(CANCEL)
    client.bind("a", "message mine")
    press(terminal, "a")
    terminal.expect("mine")


def test_with_tmuxs_keys_the_overview_has_its_key_and_plugins_find_that_free(mux, client):
    client.set("tmux", True)
    terminal = mux.attach("main", "--", "cat")
    press(terminal, "a")
    terminal.expect("idle")
    assert not re.search(r"-T prefix +a ", client.tmux("list-keys").output)
