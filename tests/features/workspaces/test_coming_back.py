"""After a reboot nothing looks lost, nothing is doubled, and no secret has stayed on the disk."""

import gzip
import os
import signal
import subprocess

import pytest
from harness import MUXCTL, PROMPT, processes, wait_for, wait_until_equal
from harness.killing import crash, status
from harness.rebooting import cut_power, newest_save, places, reboot, saves, until_saved

from muxd.base.system import split_process_arguments


def on_the_disk(mux):
    while True:
        try:
            return "".join(path.read_text() for path in saves(mux))
        except FileNotFoundError:
            continue  # a newer save has just replaced it


def test_list_attach_and_the_chooser_say_what_can_come_back(mux, client):
    for name in ("api", "web"):
        client.new(name).pane.split()
    reboot(mux)
    listed = mux.run("list")
    assert (listed.stdout, "saved sessions: api, web" in listed.stderr) == ("", True)
    terminal = mux.attach(cols=120)
    terminal.expect("saved sessions: api, web")
    assert "saved sessions: api, web" in mux.run("list", "--json").stderr

    terminal.type("\x02w")
    terminal.expect("saved: Enter restores it")
    terminal.type("web\r")
    wait_until_equal(lambda: mux.client(terminal)["session"], "web")
    assert len(client.session("web").panes()) == 2
    assert "'api' is set aside as 'api~old'" in mux.run("new", "-d", "api").stderr


def test_a_pane_that_waits_for_enter_is_blocked(mux, client):
    client.new("s", ["sleep", "601"])
    reboot(mux)
    pane = client.restore()[0].pane
    assert pane.info()["program_state"] == "blocked"
    crash(mux)
    assert pane.info()["program_state"] == "blocked"
    pane.keys("Enter")
    wait_until_equal(lambda: pane.info()["program_state"], "idle")


def test_restoring_all_keeps_groups_and_links(mux, client):
    mux.configure('restore_commands = ["sh job"]')
    (mux.home / "job").write_text("echo ran >>ran; sleep 600; :")
    first = client.new("a", ["sh", "job"])
    client.new("b", group="a")
    first.pane.window.link(client.new("c"))
    wait_until_equal(lambda: mux.written("ran"), "ran\n")
    before = places(client)
    reboot(mux)
    assert mux.run("restore").stdout == "a\nb\nc\n"
    assert places(client) == before
    assert len({pane.id for pane in client.panes()}) == 2
    wait_until_equal(lambda: mux.written("ran"), "ran\n" * 2)


@pytest.mark.parametrize("keeper_dies", [False, True])
def test_a_shutdown_leaves_sessions_that_only_restore_brings_back(mux, client, keeper_dies):
    mux.crashes_expected = keeper_dies
    for name in ("kept", "main"):
        client.new(name).pane.split()
    server = status(mux)
    if keeper_dies:
        processes.kill_all([server["keeper_pid"]])
        wait_for(lambda: "keeper" in mux.log)
    mux.run("shutdown")
    wait_for(lambda: not processes.alive(server["pid"]))
    mux.attach("main", cols=120).expect("is set aside as 'main~old'")
    assert len(client.session("main").panes()) == 1
    assert mux.run("restore").stdout == "kept\n"
    assert len(client.session("kept").panes()) == 2


@pytest.mark.parametrize("signalled", [("keeper_pid",), ("pid", "keeper_pid")], ids=" and ".join)
def test_an_orderly_stop_saves_everything(mux, client, signalled):
    mux.configure("save_history = true")
    fill = r"seq -f '\033[31m%g\033[m of a long line of history' 10000 | xargs -d'\n' printf '%b\n'"
    session = client.new("s")
    panes = [session.pane, *(session.new_window() for _ in range(19))]
    for pane in panes:
        pane.send(f"{fill}; echo last$((1 + 1))", enter=True)
    for pane in panes:
        pane.wait("last2")
    server = status(mux)
    session.pane.split()
    for key in signalled:
        os.kill(server[key], signal.SIGTERM)
    wait_for(lambda: not processes.alive(server["keeper_pid"]), "muxd to stop")
    assert [row["panes"] for row in client.saved()] == [21]
    histories = [path.read_bytes() for path in saves(mux)[0].parent.glob("*.history.gz")]
    assert sum(b"last2" in gzip.decompress(each) for each in histories) == 20


def test_secrets_do_not_stay_on_the_disk(mux, client):
    pane = client.new("stays").pane
    client.tmux("set-environment", "-h", "-t", "stays", "TOKEN", "hidden-secret")
    killed = client.new("killed", ["sh", "-c", "sleep 600; :", "--password=killed-secret"])
    pane.wait(PROMPT)
    pane.send("sh -c 'sleep 600; :' --password=ended-secret", enter=True)
    until_saved(mux, "ended-secret")
    assert "killed-secret" in newest_save(mux)
    killed.kill()
    assert "killed-secret" not in on_the_disk(mux)
    pane.keys("C-c")
    wait_for(lambda: "secret" not in on_the_disk(mux))
    wait_for(lambda: len(saves(mux)) == 2, "a spare copy")
    mux.run("set", "remain_on_exit", "on")
    remains = client.session("stays").new_window(["sh", "-c", "sleep 600; :", "own-secret"])
    until_saved(mux, "own-secret")
    remains.keys("C-c")
    wait_for(lambda: "secret" not in on_the_disk(mux))
    remains.kill()
    mux.run("save", "stays", "out.toml")
    assert "secret" not in mux.written("out.toml")


WITH_VARIABLES = """name = "shop"
environment = {{ TOKEN = "{}" }}
[[windows]]
panes = ["", {{ name = "own", environment = {{ PORT = "{}" }} }}]
"""


def test_a_title_and_a_files_variables_come_back(mux, client):
    (file := mux.home / "muxd.toml").write_text(WITH_VARIABLES.format("secret", 8001))
    client.up(file)
    client.tmux("select-pane", "-t", "shop:0.1", "-T", "the server")
    client.saved()
    crash(mux)
    client.session("shop").rename("renamed")
    reboot(mux)
    assert "secret" not in on_the_disk(mux)
    file.write_text(WITH_VARIABLES.format("newer", 8002))
    panes = client.restore()[0].panes()
    assert [pane.run("echo $TOKEN $PORT").output for pane in panes] == ["newer\n", "newer 8002\n"]
    assert panes[1].info()["title"] == "the server"
    reboot(mux)
    file.unlink()
    assert f"the variables from {file} are not set" in mux.run("restore").stderr


BARE = {"XDG_CONFIG_HOME": None, "XDG_STATE_HOME": None}


@pytest.mark.parametrize("way", ["reload", "attach"])
def test_a_server_that_was_started_without_the_users_folders_finds_them(mux, client, way):
    mux.configure("history = 777")
    client.new("earlier")
    reboot(mux)
    mux.run("new", "-d", "agent", env=BARE)
    if way == "reload":
        mux.run("reload")
    else:
        mux.attach("earlier").expect("session earlier is restored")
    crash(mux)
    assert mux.run("format", "#{history_limit}", "agent").stdout == "777\n"
    if way == "attach":
        reboot(mux)
        assert mux.run("restore").stdout == "agent\nearlier\n"
        assert not list(mux.home.glob(".local/state/**/*.toml"))


def test_a_caller_is_told_when_another_config_is_in_use(mux):
    mux.configure("history = 777")
    mux.run("new", "-d", "main", env={"XDG_CONFIG_HOME": mux.home / "elsewhere"})
    assert "the server uses the config" in mux.run("reload").stderr
    mux.attach("main", cols=200).expect("the server uses the config")


def test_a_script_with_folders_of_its_own_moves_nothing(mux, client):
    scratch = dict.fromkeys(BARE, mux.home / "scratch")
    (config := mux.home / "scratch/muxd").mkdir(parents=True)
    (config / "config.toml").write_text("history = 777")
    mux.run("new", "-d", "work", env=BARE)
    mux.terminal(MUXCTL, "new", "-d", "job", env=scratch).wait()
    assert mux.run("format", "#{history_limit}", "work").stdout == "10000\n"
    reboot(mux)
    assert mux.run("restore", env=BARE).stdout == "job\nwork\n"


def test_variables_stay_with_their_panes_when_the_file_or_the_windows_change(mux, client):
    def write(*names):
        window = '[[windows]]\nname = "{0}"\nenvironment = {{ DB = "{0}" }}\n'
        file.write_text(
            'name = "w"\nenvironment = { ALL = 1 }\n' + "".join(map(window.format, names))
        )

    file = mux.home / "muxd.toml"
    write("prod", "dev", "gone")
    client.up(file)
    client.new("a", group="w")
    reboot(mux)
    write("other", "dev", "prod")
    assert "own variables are not set" in mux.run("restore").stderr
    said = [pane.run("echo $ALL $DB").output for pane in client.session("w").panes()]
    assert said == ["1 prod\n", "1 dev\n", "1\n"]


def start_a_long_up(mux):
    pane = '{ command = ["sleep", "777"] },'
    (mux.home / "big.toml").write_text('name = "big"\n' + f"[[windows]]\npanes = [{pane}]\n" * 150)
    mux.new("other")
    server = status(mux)
    caller = mux.spawn([MUXCTL, "up", "-d", "big.toml"], stderr=subprocess.PIPE)
    while len(processes.children(server["keeper_pid"])) < 12:
        pass  # a wait that slept could let it finish first
    return caller, server


def test_up_finishes_what_a_crash_has_cut_short(mux, client):
    mux.crashes_expected = True
    caller, server = start_a_long_up(mux)
    os.kill(server["pid"], signal.SIGKILL)
    caller.wait()
    mux.run("up", "-d", "big.toml")
    assert [row["name"] for row in client.list()] == ["big", "other"]
    assert len(client.session("big").panes()) == 150
    wait_until_equal(lambda: len(processes.children(server["keeper_pid"])), 152)
    cut_power(mux)


def test_an_upgrade_waits_for_a_long_up(mux, client):
    caller, _ = start_a_long_up(mux)
    client.upgrade()
    assert caller.wait() == 0, caller.stderr.read()
    assert len(client.session("big").panes()) == 150


def test_the_words_of_a_process_on_macos():
    answer = (3).to_bytes(4, "little") + b"/bin/vim\0\0\0\0vim\0\0a b\0PWD=/x\0A=\0\0\0ptr_munge=\0"
    assert split_process_arguments(answer) == ([b"vim", b"", b"a b"], [b"PWD=/x", b"A="])
    assert split_process_arguments(b"") == ([], [])
