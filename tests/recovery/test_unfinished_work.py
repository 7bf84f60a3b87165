"""Work that is under way carries on through an upgrade, or the upgrade waits for it."""

import os
import subprocess

import pytest
from harness import MUXCTL, wait_for, wait_until_equal
from harness.killing import crash, status


@pytest.fixture
def go(mux):
    """Lets a program past its `cat ~/go`."""
    os.mkfifo(path := mux.home / "go")
    return lambda: path.write_text("")


def waiting_upgrade(mux, awaited):
    upgrade = mux.spawn([MUXCTL, "upgrade"], stderr=subprocess.PIPE)
    assert awaited in upgrade.stderr.readline().decode()
    return upgrade


@pytest.mark.parametrize(
    "change", [lambda mux: mux.run("upgrade"), crash], ids=["upgrade", "crash"]
)
def test_a_program_in_the_background_may_go_on_printing(mux, client, go, change):
    mux.new("main", "cat")
    terminal = mux.attach("main")
    client.tmux("run-shell", "-b", "echo >~/began; cat ~/go; echo hello; echo lived >~/out")
    wait_for(lambda: mux.written("began"), "the program to start")
    change(mux)
    wait_for(lambda: mux.client(terminal), "the client to be back")
    go()
    wait_until_equal(lambda: mux.written("out"), "lived\n")
    terminal.expect("hello")


def test_an_upgrade_waits_for_the_rest_of_a_config(mux, go):
    mux.new("main", "cat")
    mux.configure("tmux = true")
    (mux.home / ".tmux.conf").write_text("run 'echo >~/began; cat ~/go'\nset -g @after yes\n")
    mux.spawn([MUXCTL, "reload"], stderr=subprocess.DEVNULL)
    wait_for(lambda: mux.written("began"), "the config to start")
    upgrade = waiting_upgrade(mux, "cat ~/go")
    go()
    assert upgrade.wait(20) == 0
    assert mux.run("format", "#{@after}").stdout == "yes\n"


def test_it_waits_for_a_hook_unless_it_is_forced_or_is_that_hooks_own(mux, client, go):
    mux.new("main", "cat")
    client.hook("window_renamed", "shell -c 'cat ~/go'", "shell -c 'echo >>~/second'")
    client.window("main").rename("one")
    upgrade = waiting_upgrade(mux, "cat ~/go")
    go()
    assert (upgrade.wait(20), mux.written("second")) == (0, "\n")

    server = status(mux)["pid"]
    client.hook("session_renamed", "shell -c 'muxctl upgrade'")
    client.session("main").rename("work")
    wait_for(lambda: status(mux)["pid"] != server, "the hook's own upgrade")

    client.window("work").rename("two")
    mux.run("upgrade", "--force")


def test_a_killed_clients_popup_comes_back_with_the_next_attach(mux):
    mux.new("main", "cat")
    terminal = mux.attach("main")
    caller = mux.spawn([MUXCTL, "popup", "-c", "echo inside; read x; exit $x"])
    terminal.expect("│inside")
    terminal.process.kill()
    wait_until_equal(lambda: mux.json("clients"), [])
    terminal = mux.attach("main")
    terminal.expect("│inside")
    terminal.enter("7")
    assert caller.wait(20) == 7
