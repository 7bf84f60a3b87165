"""The saves through power cuts, shutdowns, full disks and damage."""

import math
import os
import random
import resource
import shutil
import signal
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from harness import PROMPT, processes, wait_for, wait_until_equal
from harness.killing import crash
from harness.rebooting import (
    cut_at_random,
    cut_power,
    newest_save,
    places,
    reboot,
    saves,
    terminate,
    until_saved,
)

from muxctl import Client
from muxd.base import system
from muxd.features.workspaces.plans.folder import Folder
from muxd.features.workspaces.plans.plan import PanePlan
from muxd.features.workspaces.watch import PaneWatch
from muxd.pane.command_log import CommandLog
from muxd.pane.program import Origin
from muxproto.files import saves as stored

DAY = 86_400


def in_server(mux, source):
    """Call before the server starts, which then runs this first."""
    (site := mux.directory / "site").mkdir()
    guard = "import sys\nif sys.orig_argv[-1] == 'muxd.server':\n    "
    (site / "sitecustomize.py").write_text(guard + source)
    mux.env["PYTHONPATH"] = str(site)


def test_after_a_power_cut_a_whole_save_loads(mux):
    """`make reboots` does this 200 times, and checks how much is lost."""
    assert len(list(cut_at_random(mux, 2))) == 2


LIKE_TMUX = "exit_empty = true\nkeep_exited = false\nrenumber_windows = true"


@pytest.mark.parametrize("config", ["", LIKE_TMUX], ids=["plain", "like tmux"])
def test_everything_comes_back_after_an_orderly_shutdown(mux, client, config):
    mux.configure(config)
    first = client.new("a", ["fish", "--no-config"], size=(120, 40))
    first.pane.split(["zsh", "-f"], right=True, size="30%").split(["sleep", "601"], focus=True)
    first.new_window(["bash", "--norc"], focus=True).split()
    first.new_window()
    busy = client.new("b").pane
    busy.wait(PROMPT)
    busy.send("sleep 602 | cat", enter=True)
    until_saved(mux, "sleep 602 | cat")
    before = places(client)
    keeper, server = (client.status()[key] for key in ("keeper_pid", "pid"))

    shell = busy.info()["pid"]
    others = [pid for pid in processes.children(keeper) if pid != server]
    random.Random(len(config)).shuffle(others)
    for at, pid in enumerate(processes.children(shell) + others):
        if at == 5:
            crash(mux)  # the server may be signalled before the keeper
        client.saved()  # as if the shutdown were slow enough for a save after every step
        with suppress(ProcessLookupError):  # the end of a pipeline follows its start
            os.kill(pid, signal.SIGHUP)
        wait_for(lambda pid=pid: not processes.alive(pid))
    if config:
        wait_for(lambda: not processes.alive(keeper))
    else:
        wait_until_equal(lambda: {row["state"] for row in client.list()}, {"exited"})
        terminate(mux)

    client.restore()
    assert places(client) == before
    mux.expect("b", "to run: sleep 602 | cat")
    mux.expect("a:0.2", "to run: sleep 601")
    assert client.pane("a:0.0").format("#{pane_current_command}") == "fish"


def test_the_enter_that_started_a_job_is_not_taken_to_have_ended_it(mux, client):
    pane = client.new("a").pane
    pane.wait(PROMPT)
    shell = pane.info()["pid"]
    started = pane.send("sleep 603", enter=True)
    wait_for(lambda: client.saved() is not None and "sleep 603" in newest_save(mux))
    os.kill(*processes.children(shell), signal.SIGHUP)
    pane.wait(PROMPT, after=started)
    reboot(mux)
    client.restore()
    mux.expect("a", "to run: sleep 603")


@pytest.mark.any_server
@pytest.mark.parametrize("shell", ["zsh -f", "fish --no-config"])
def test_a_typed_reboot_is_not_taken_for_an_exit(mux, client, shell):
    """These two exit on SIGHUP with a status that `exit` could have given."""
    pane = client.new("s", shell.split()).pane
    pane.run("true")
    client.saved()
    pane.send("true reboot", enter=True)
    pane.wait_idle(0.5)
    os.kill(pane.info()["pid"], signal.SIGHUP)
    pane.wait_exit()
    assert [row["name"] for row in client.saved()] == ["s"]


def test_an_exit_leaves_the_save_once_the_server_has_lived_on(mux):
    in_server(
        mux,
        "from muxd.features.workspaces import survey, watch; "
        "survey.LINGER_SECONDS = watch.LINGER_SECONDS = 1",
    )
    mux.new("s")
    mux.run("split", "s", "-d", "--", "sleep", "601")
    mux.run("send", "s", "sleep 602", "--enter")
    until_saved(mux, "sleep 602")
    shell, own = (row["pid"] for row in mux.json("panes"))
    processes.kill_all([own, *processes.children(shell)])
    wait_for(lambda: "sleep" not in newest_save(mux))
    assert 'name = "s"' in newest_save(mux)


def test_a_job_that_has_lingered_leaves_no_timer_even_if_its_shell_cannot_be_seen(monkeypatch):
    """A shell that has become another user's by `exec` hides its directory."""
    pid = os.getpid()
    program = SimpleNamespace(
        pid=pid, master=0, status=None, foreground_pid=lambda: pid, shell_pid=lambda: pid
    )
    pane = SimpleNamespace(
        program=program,
        origin=Origin(cwd=b"/"),
        given_title="",
        log=CommandLog(),
        input=SimpleNamespace(given_at=-math.inf),
        screen=SimpleNamespace(reported_directory=b""),
    )
    monkeypatch.setattr(system, "process_directory", lambda _: b"")
    watch = PaneWatch(pane)
    watch.take_up(PanePlan(b"/", "make"))
    watch.look(100)
    assert watch.deadline == 190
    watch.look(190)
    assert watch.deadline == math.inf


def test_saves_that_turn_up_late_are_not_hidden_by_newer_ones(mux, client):
    client.new("precious")
    reboot(mux)
    (mux.state / "muxd").rename(mux.state / "not mounted")
    client.new("early")
    client.saved()
    shutil.rmtree(mux.state / "muxd")
    (mux.state / "not mounted").rename(mux.state / "muxd")
    client.new("later")
    assert [row["name"] for row in client.saved()] == ["early", "later", "precious"]
    assert mux.run("restore").stdout == "precious\n"


def test_a_new_servers_save_keeps_the_older_sessions_and_an_idle_one_writes_nothing(mux, client):
    client.new("old").pane.split()
    terminate(mux)  # at once, so that only the last write can have it
    client.new("new").pane.wait(PROMPT)
    until_saved(mux, '"new"')
    cut_power(mux)
    assert [len(each.panes()) for each in client.restore()] == [1, 2]
    client.saved()
    written = saves(mux)
    client.pane("new").run("echo this changes no plan")
    client.upgrade()
    client.saved()
    assert saves(mux) == written


@pytest.mark.parametrize("fault", ["full", "blocked"])
def test_a_disk_that_fails_gives_one_warning_and_keeps_the_last_save(mux, client, fault):
    terminal = mux.attach("s", cols=200)
    client.saved()
    kept, server = {path: path.read_bytes() for path in saves(mux)}, client.status()["pid"]
    obstacle = saves(mux)[0].with_name("save.part")
    if fault == "full":  # the log is shorter than this, and the next save is longer
        resource.prlimit(server, resource.RLIMIT_FSIZE, (8000, resource.RLIM_INFINITY))
    else:
        obstacle.mkdir()  # permissions would not stop root
    for letter in "xyz":
        client.session("s").set("@padding", letter * 16_000)
        assert "cannot save the sessions" in mux.run("list", "--saved").stderr
        if letter == "x":
            terminal.expect("cannot save the sessions")
    assert client.pane("s").run("echo alive").output == "alive\n"
    assert mux.log.count("cannot save") == 1
    assert {path: path.read_bytes() for path in saves(mux)} == kept

    resource.prlimit(server, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    shutil.rmtree(obstacle, ignore_errors=True)
    until_saved(mux, "zzz")


def test_a_disk_that_hangs_holds_up_no_program(mux):
    stuck = f"os.mkdir('{mux.home}/stuck') or time.sleep(600)"
    in_server(mux, f"import os, time; os.fsync = lambda _: {stuck}")
    mux.new("s")
    wait_for((mux.home / "stuck").exists)
    mux.run("split", "s")
    assert mux.run("run", "s", "-c", "seq 50000 | tail -n 1").stdout == "50000\n"


DAMAGE = {
    "is damaged": lambda content: content[: content.rindex(b"[[sessions]]")],
    "is damaged: it is kept": lambda content: content.replace(b"second", b"secund"),
    "is of version 2": lambda content: stored.sealed(b"version = 2\n"),
    "holds something": lambda content: stored.sealed(b"version = 1\nsessions = [{}]\n"),
}


def test_a_bad_save_is_kept_and_the_one_before_is_used(mux, client):
    for name in ("first", "second"):
        client.new(name)
        client.saved()
    cut_power(mux)
    newest = saves(mux)[-1]
    good = newest.read_bytes()
    for message, damage in DAMAGE.items():
        newest.write_bytes(damage(good))
        listed = mux.run("list", "--saved")
        assert f"{newest} {message}" in listed.stderr
        assert [line.split()[0] for line in listed.stdout.splitlines()] == ["NAME", "first"]
    restored = mux.run("restore")
    assert restored.stdout == "first\n"
    assert "an earlier one is used" in restored.stderr
    for step in range(4):
        client.session("first").set("@step", step)
        client.saved()
    client.shutdown(forget=True)
    assert saves(mux) == [newest]
    assert newest.read_bytes() == damage(good)


def test_a_pane_says_why_its_directory_or_its_program_has_gone(mux, client):
    mux.configure('restore_commands = ["tail"]')
    (deep := mux.home / "kept/gone/deeper").mkdir(parents=True)
    (tools := mux.home / "tools").mkdir()
    for name in ("sh", "cat"):
        (tools / name).symlink_to(shutil.which(name))
    session = client.new("s", ["tail", "-f", "/dev/null"], cwd=deep, size=(200, 24))
    for name in ("sh", "cat"):
        session.new_window([tools / name])
    reboot(mux)
    for folder in (deep.parent, tools):
        shutil.rmtree(folder)

    assert "s:0.0: " in mux.run("restore").stderr
    mux.expect("s:0", f"'{deep}' does not exist, so this is '{mux.home}/kept'")
    mux.expect("s:0", "to run: tail")  # it is listed, but belongs in another directory
    for index, name in ((1, "sh"), (2, "cat")):
        mux.expect(f"s:{index}", f"cannot start '{tools / name}'")
    for pane in client.panes():
        assert pane.run("pwd").output == f"{mux.home}/kept\n"


def test_two_sockets_keep_apart_and_only_an_unused_ones_saves_expire(mux, client):
    def age(*folders):
        for folder in folders:
            os.utime(folder, (0, time.time() - 91 * DAY))

    client.new("here")
    client.saved()
    idle = stored.folder_of(client.socket)
    abandoned, recent = (Folder(f"{mux.directory}/{name}") for name in ("abandoned", "recent"))
    for folder in (abandoned, recent):
        folder.put(f'version = 1\nsocket = "{mux.directory}/gone"'.encode(), set(), 3)
    age(idle, abandoned.path)
    with Client(mux.directory / "run/other") as other:
        other.new("there")
        assert [row["name"] for row in other.saved()] == ["there"]
        other.shutdown(forget=True)
    assert set(idle.parent.iterdir()) == {idle, recent.path}
    assert [row["name"] for row in client.saved()] == ["here"]


RENAMED = "import os; os.uname = lambda: os.uname_result(['', 'far', '', '', ''])"


def test_a_machine_keeps_its_saves_under_a_new_name(mux, client):
    client.new("here")
    reboot(mux)
    in_server(mux, RENAMED)
    assert mux.run("restore").stdout == "here\n"
    mux.new("later")
    reboot(mux)
    assert mux.run("restore").stdout == "here\nlater\n"


@pytest.mark.parametrize(
    "difference", ["machine_id = lambda: b'far'", "hardware = lambda: ['far']"]
)
def test_two_machines_that_share_a_home_keep_apart(mux, client, difference):
    client.new("here")
    reboot(mux)
    ours = {path: path.read_bytes() for path in saves(mux)}
    os.utime(saves(mux)[0].parent, (0, 0))
    in_server(mux, f"{RENAMED}; from muxproto.files import machine; machine.{difference}")
    assert mux.run("restore").stdout == ""
    mux.new("there")
    reboot(mux)
    assert len({path.parents[1] for path in saves(mux)}) == 2
    assert {path: path.read_bytes() for path in ours} == ours
    assert [row["name"] for row in client.saved()] == ["here"]


def test_a_clone_leaves_the_saves_of_a_running_server_alone(mux, client, monkeypatch):
    client.new("here")
    client.saved()
    ours = stored.folder_of(client.socket)
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(["", "clone", "", "", ""]))
    assert stored.folder_of(client.socket) != ours
    cut_power(mux)
    assert stored.folder_of(client.socket) == ours


def test_a_shutdown_says_that_it_could_not_save(mux, client):
    client.new("s")
    client.saved()
    saves(mux)[0].with_name("save.part").mkdir()
    assert "cannot save the sessions" in mux.run("shutdown").stderr


def test_the_saves_are_under_home_unless_an_absolute_folder_is_named(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.setenv("XDG_STATE_HOME", "relative")
    assert str(stored.folder_of("/tmp/s").parents[1]) == "/home/me/.local/state/muxd"


def test_a_session_that_nobody_restores_expires():
    now = int(time.time())
    sessions = [{"name": "last"}] + [
        {"name": str(days), "saved_at": now - days * DAY} for days in (89, 91)
    ]
    document = {"instance": "earlier", "saved_at": now - 200 * DAY, "sessions": sessions}
    assert [each["name"] for each in stored.sessions_in(document, "now")] == ["last", "89"]
