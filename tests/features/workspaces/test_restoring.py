"""What comes back after a reboot, and what does not."""

import gzip
import stat

import pytest
from harness import MUXCTL, PROMPT, wait_for, wait_until_equal
from harness.killing import crash
from harness.processes import command_line, family
from harness.rebooting import cut_power, newest_save, places, reboot, saves, terminate, until_saved
from harness.shells import RC_FILES, start_shell, started
from harness.waiting import TIMEOUT

from muxctl import Client, NotFound


def saved_names(mux):
    return [row["name"] for row in mux.json("list", "--saved")]


def test_sessions_come_back_as_they_were(mux, client):
    (folder := mux.home / "a folder").mkdir()
    (mux.home / "link").symlink_to(folder)
    work = client.new("work", size=(150, 45), env={"SECRET": "hunter2"})
    client.tmux("set-environment", "-t", "work", "TOKEN", "hunter2")
    moved = work.pane.split(right=True, size="30%", focus=True)
    moved.split(size="9").set("@pane", "three")
    moved.run("cd link")
    logs = work.new_window(name="logs", index=4, focus=True)
    logs.split(focus=True).zoom()
    logs.window.set("@window", "two")
    work.set("@session", "one")
    client.tmux("set-hook", "-t", "work", "alert-bell", "display hello")
    client.new("peer", group="work")
    logs.window.link(client.new("linked"))
    client.call("resize", target="linked:0", size=[50, 20])
    extra = " #W #{@session} #{@window} #{@pane} #{session_group} #{window_linked}"
    before = places(client, extra=extra)
    until_saved(mux, '"link"')
    reboot(mux)

    listed = [(row["name"], row["panes"], row["state"]) for row in mux.json("list", "--saved")]
    assert listed == [("linked", 3, "saved"), ("peer", 5, "saved"), ("work", 5, "saved")]
    assert "no server" in mux.run("status", check=False).stderr
    assert mux.run("restore", "work").stdout == "work\n"
    client.saved()
    crash(mux)
    assert mux.run("restore").stdout == "linked\npeer\n"
    assert places(client, extra=extra) == before
    assert len({pane.id for pane in client.panes()}) == 6
    assert client.call("windows", target="linked")[0]["pinned"]
    assert "display-message hello" in client.tmux("show-hooks", "-t", "work").output
    again = mux.run("restore", "work")
    assert (again.stdout, again.stderr) == (
        "",
        "muxctl: session 'work' exists, and is left alone\n",
    )
    with pytest.raises(NotFound, match="no saved session 'nope'"):
        client.restore("nope")

    assert {row["state"] for row in client.saved()} == {"running"}
    assert 2 <= len(saves(mux)) <= 3
    assert not any(
        "hunter2" in path.read_text() or PROMPT in path.read_text() for path in saves(mux)
    )
    assert {stat.S_IMODE(path.stat().st_mode) for path in saves(mux)[0].parent.iterdir()} == {0o600}
    assert stat.S_IMODE(saves(mux)[0].parent.stat().st_mode) == 0o700


def test_a_command_waits_for_enter_through_crashes_upgrades_and_more_reboots(mux, client):
    mux.configure('restore_commands = ["sh listed"]')
    for name in ("typed", "own", "listed", "dropped"):
        (mux.home / name).write_text(f'echo "$1" >>ran-{name}; sleep 600; :\n')
    session = client.new("s")
    session.new_window(["sh", "own", "x"], name="own")
    awkward = "it's \\ $HOME !x é"
    for name in ("typed", "listed", "dropped"):
        pane = session.new_window(name=name)
        pane.wait(PROMPT)
        pane.send(f"sh {name} 'it'\\''s \\ $HOME !x é'", enter=True)
        until_saved(mux, f"sh {name}")
    reboot(mux)

    client.restore()
    wait_until_equal(lambda: mux.written("ran-listed"), f"{awkward}\n" * 2)
    mux.expect("s:own", "to run: sh own x")
    reboot(mux)
    client.restore()
    crash(mux)
    client.upgrade()
    mux.expect("s:typed", "to run: sh typed 'it'")
    assert client.pane("s:dropped").run("echo mine").output == "mine\n"
    client.pane("s:dropped").keys("Enter")
    assert mux.written("ran-typed") + mux.written("ran-own") == f"{awkward}\nx\n"
    client.pane("s:typed").keys("Up")  # sh has not said what was typed
    for name in ("typed", "own"):
        client.pane(f"s:{name}").keys("Enter")
    wait_until_equal(lambda: mux.written("ran-typed"), f"{awkward}\n" * 2)
    wait_until_equal(lambda: mux.written("ran-own"), "x\n" * 2)
    assert client.pane("s:dropped").run("cat ran-dropped").output == f"{awkward}\n"
    # dash puts off an interrupt that comes as it starts a program, until that program has ended.
    own = mux.json("panes", "s:own")[0]["pid"]
    wait_for(lambda: [b"sleep"] in [command_line(pid)[:1] for pid in family(own)], "the sleep")
    client.pane("s:own").keys("C-c")  # it is the pane's own program again
    wait_until_equal(lambda: len(client.windows()), 4)


def test_nothing_runs_that_was_not_seen_and_asked_for(mux, client):
    (mux.home / "sub").mkdir()
    (mux.home / "rc").write_text("echo welcome; until [ -e go ]; do sleep 0.02; done; PS1='sh> '")
    (mux.home / "job").write_text(f"pwd >>{mux.home}/ran; sleep 600; :")
    (mux.home / "go").touch()
    synced = client.new("synced")
    synced.pane.split(["sh", "job"])
    synced.pane.zoom()
    synced.sync()
    synced.set("default_command", "sh job")
    slow = client.new("slow", ["bash", "--rcfile", mux.home / "rc"]).pane
    slow.wait(PROMPT)
    slow.send("(cd sub && sh ../job)", enter=True)
    until_saved(mux, "sh ../job")
    wait_until_equal(lambda: len(mux.written("ran").split()), 2)
    reboot(mux)
    for name in ("go", "ran"):
        (mux.home / name).unlink()

    terminal = mux.attach("synced")
    terminal.expect(PROMPT)
    terminal.type("\r")
    wait_for(lambda: mux.capture("synced:0.1").count(PROMPT) == 2, "a new prompt, and no command")
    slow = client.restore("slow")[0].pane
    slow.wait("welcome")
    slow.send("echo typed ahead")
    (mux.home / "go").touch()
    slow.wait(f"{PROMPT} echo typed ahead")
    slow.keys("Enter")
    slow.wait("^typed ahead$")
    assert slow.run("pwd").output == f"{mux.home}\n"  # where the line was typed
    assert mux.written("ran") == ""


def test_attach_restores_and_new_never_does(mux, client):
    for name in ("main", "given", "script", "unwanted"):
        client.new(name).pane.split()
    reboot(mux)
    mux.terminal(MUXCTL, "list").expect("saved sessions: given, main, script, unwanted")
    offered = mux.run("completion", "fish", "--", "restore", "").stdout.split()
    assert offered == ["words", "given", "main", "script", "unwanted"]
    mux.run("kill", "unwanted")  # with no server
    assert saved_names(mux) == ["given", "main", "script"]
    for flag in ("--no-create", "-r"):
        mux.terminal(MUXCTL, "attach", "main", flag).expect("no session 'main'")

    terminal = mux.attach("main", cols=100)
    terminal.expect("[muxd] session main is restored, as it was at 20")
    mux.attach("given", "--", "cat")
    client.new("script")
    assert [len(client.session(name).panes()) for name in ("main", "given", "script")] == [2, 1, 1]
    assert "the saved one is 'script~old'" in mux.run("restore").stderr

    client.session("script").kill()
    mux.attach("script").expect("detaches")
    client.session("script").kill()
    assert len(client.restore("script")[0].panes()) == 2
    assert saved_names(mux) == ["given", "given~old", "main", "script"]
    client.restore("given~old")
    reboot(mux)
    assert [each.name for each in client.restore()] == ["given", "given~old", "main", "script"]


def test_what_the_user_ended_stays_ended(mux, client):
    sessions = {name: client.new(name) for name in ("killed", "left", "smaller", "finished")}
    extra = [sessions["smaller"].pane.split(), sessions["smaller"].new_window()]
    client.saved()
    sessions["finished"].pane.send("sleep 0.1; kill -HUP $$", enter=True)
    sessions["finished"].pane.wait_exit()
    assert "finished" in saved_names(mux)
    for pane in (sessions["left"].pane, extra[0]):
        pane.send("exit", enter=True)
        pane.wait_exit()
    for each in (extra[1], sessions["finished"], sessions["killed"]):
        each.kill()
    cut_power(mux)
    assert [(row["name"], row["panes"]) for row in client.saved()] == [("smaller", 1)]

    client.new("another")
    client.saved()
    client.shutdown(forget=True)
    assert saved_names(mux) == ["smaller"]
    client.restore()
    client.shutdown(forget=True)
    assert not saves(mux)


def test_history_comes_back_above_only_where_it_is_asked_for(mux, client):
    session = client.new("s")
    plain, kept, killed = session.pane, session.new_window(), session.new_window()
    for pane in (kept, killed):
        pane.set("save_history", True)
    for pane in (plain, kept, killed):
        pane.run(r"printf '\033[31mred%s\033[m\n' 1; seq 100")
    folder = wait_for(lambda: saves(mux))[0].parent

    def histories():
        return [gzip.decompress(path.read_bytes()) for path in folder.glob("*.history.gz")]

    wait_until_equal(lambda: [b"99\r\n100" in each for each in histories()], [True, True])
    killed.kill()
    assert len(histories()) == 1
    kept.run("echo last$((1 + 1))")
    terminate(mux)
    client.restore()
    text = client.pane("s:1").capture(history=True, format="ansi")
    assert text.index("31mred1") < text.index("\n100") < text.index("last2") < text.index("is old")
    assert "red1" not in client.pane("s:0").capture(history=True)


def test_saving_can_be_turned_off_and_a_private_server_saves_nothing(mux, client):
    with Client.private() as private:
        private.new("p")
        assert private.saved() == ()
    assert not any(mux.state.iterdir())
    client.new("s")
    until_saved(mux, '"s"')
    client.set("save_sessions", False)
    client.new("t")
    assert client.saved() == ()
    assert newest_save(mux) == ""


@pytest.mark.parametrize("kind", RC_FILES)
def test_the_line_comes_back_as_it_was_typed(mux, client, kind):
    (mux.home / "sub").mkdir()
    (mux.home / "sub/job").write_text('echo "dry=$DRY_RUN"; exec sleep 600')
    pane = start_shell(mux, client, kind, name="s")
    line = "cd sub; DRY_RUN=1 sh job 2>&1 | tee -a ../log"
    pane.ask(line, "dry=", timeout=TIMEOUT)
    until_saved(mux, line)
    pane.wait(rf"{PROMPT} $", after=pane.keys("C-z"), timeout=TIMEOUT)
    started(pane, "fg")
    wait_until_equal(lambda: pane.info()["command"], "sleep")
    for count in (2, 3):
        until_saved(mux, line)
        reboot(mux)
        client.restore()
        mux.expect("s", f"to run: {line}")
        client.pane("s").keys("Enter")
        wait_until_equal(lambda: mux.written("log"), "dry=1\n" * count)


def test_enter_alone_does_not_run_what_is_known_only_by_its_words(mux, client):
    (mux.home / "job").write_text('echo "dry=$DRY_RUN" >>log; sleep 600; :')
    pane = start_shell(mux, client, "sh", name="s")
    pane.send("DRY_RUN=1 sh job", enter=True)
    until_saved(mux, "sh job")
    wait_until_equal(lambda: mux.written("log"), "dry=1\n")
    reboot(mux)
    (pane,) = (session.pane for session in client.restore())
    pane.wait(f"(?s)to run: sh job.*Up types it.*{PROMPT}", timeout=TIMEOUT)
    pane.keys("Enter")
    assert pane.run("cat log").output == "dry=1\n"


def test_a_line_that_starts_with_a_space_is_not_saved(mux, client):
    pane = start_shell(mux, client, "bash", name="s")
    started(pane, " sh -c 'sleep 600; :' --password=hunter2")
    wait_until_equal(lambda: pane.info()["command"], "sh")
    client.shutdown()
    assert 'name = "s"' in newest_save(mux) and "hunter2" not in newest_save(mux)
