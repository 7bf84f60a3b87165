"""A pane that has closed can still be read."""

import pytest
from harness.killing import crash

from muxctl import Client, NotFound
from muxd.model.closed import MAX_CLOSED

FAILING = ["sh", "-c", r"printf '\033[31mwhy\033[m\n'; exit 3"]


def failed_window(mux):
    pane = mux.run("window", "main", "-d", "--", *FAILING).stdout.strip()
    assert mux.run("wait", pane, "--exit", check=False).returncode == 3
    return pane


def test_its_last_screen_outlasts_an_upgrade_and_a_crash(mux):
    mux.new("main", "cat")
    pane = failed_window(mux)
    for change in (lambda: None, lambda: mux.run("upgrade"), lambda: crash(mux)):
        change()
        assert mux.capture(pane).strip() == "why"
        assert "31mwhy" in mux.capture(pane, "--format", "ansi")
        assert mux.json("wait", pane, "--text", "^w(.)y$")["groups"] == ["h"]
    assert "ended without" in mux.run("wait", pane, "--text", "other", check=False).stderr
    assert "'capture' shows its last screen" in mux.run("send", pane, "x", check=False).stderr


def test_the_attached_user_is_told_of_a_failure(mux):
    terminal = mux.attach("main", "--", "cat")
    terminal.expect(f"{failed_window(mux)} exited with status 3 after 'why'")


def test_a_killed_pane_is_kept_too(mux):
    mux.new("main", "cat")
    mux.new("other", "sh", "-c", "echo last words; cat")
    mux.expect("other", "last words")
    mux.run("kill", "other")
    assert mux.capture("%1").strip() == "last words"


def test_only_the_newest_keep_their_screens(mux):
    mux.new("main", "cat")
    with Client(mux.socket) as client:
        panes = []
        for number in range(MAX_CLOSED + 1):
            panes.append(client.session("main").new_window(["echo", str(number)]))
            assert panes[-1].wait_exit(timeout=20) == 0
        assert [pane.capture().strip() for pane in panes[1:]] == [str(n) for n in range(1, 65)]
        with pytest.raises(NotFound):
            panes[0].capture()
        assert panes[0].wait_exit() == 0
