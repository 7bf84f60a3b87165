"""Starting a server, its config files, its sockets, and what programs in panes find."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from harness import PROMPT, processes, wait_for
from harness.dialect import MUXD_TMUX
from harness.killing import crash
from harness.rebooting import reboot

from muxd.process.own_commands import OwnCommands


def test_one_line_of_config_brings_tmuxs_files_and_config_toml_wins(mux, tmux):
    mux.configure("tmux = true\nbase_index = 5\n[bindings]\ny = 'zoom'")
    text = "set -g base-index 1\nset -g prefix C-a\nbind y next\nrun 'tmux set -g @plugin ran'\n"
    (mux.home / ".tmux.conf").write_text(text, encoding="utf-8-sig", newline="\r\n")
    mux.new("work", "sh", "-c", 'tmux display -p "in #S:#I $TMUX_PANE #{@plugin} #{prefix}"; cat')
    mux.expect("work", "in work:5 %0 ran C-a")
    assert tmux("list-keys", "-T", "prefix", "y") == "bind-key -T prefix y muxctl zoom"

    tmux.configure("set -g @again yes")
    mux.run("reload")
    assert tmux.value("#{@again} #{prefix}") == "yes C-b"


def test_with_tmux_off_nothing_of_it_shows_and_both_see_the_same_sessions(mux, tmux):
    tmux.configure("set -g base-index 1")
    mux.new("work", "sh", "-c", 'echo "[$TMUX$MUXD_TMUX]"; cat')
    mux.run("new", "over", "-d", "--", "true")
    mux.run("wait", "over", "--exit")
    mux.expect("work", "[]")
    assert tmux("lsw", "-a", "-F", "#S:#I") == "work:0"
    tmux("kill-session", "-t", "work")
    assert [row["name"] for row in mux.json("list")] == ["over"]


def test_a_broken_config_keeps_nobody_out_and_its_lines_are_shown(mux, tmux):
    tmux.configure(
        "set -g @a 1\nset -g nope 1\nset -s codepoint-widths x=2\nsource other.conf\nset -g @b 2\n"
    )
    tmux.configure("set -g @c 3\nbind\n", "other.conf")
    terminal = tmux.attach("new", "cat", cols=120)
    terminal.expect(".tmux.conf:2: invalid option: nope")
    terminal.expect(".tmux.conf:3: codepoint-widths has no effect in muxd")
    terminal.expect("other.conf:2: command bind-key: too few arguments")
    assert tmux.value("#{@a}#{@b}#{@c}") == "12"


def test_the_files_do_not_run_again_after_an_upgrade_or_a_crash(mux, tmux):
    tmux.configure("run 'echo x >> runs'\nset -g mode-style fg=red\nbind -n M-x next\n%hidden H=1")
    tmux("new", "-d", "cat")
    before = tmux("show", "-gw", ";", "list-keys", ";", "showenv", "-gh")
    for change in (lambda: mux.run("upgrade"), lambda: crash(mux)):
        change()
        assert tmux("show", "-gw", ";", "list-keys", ";", "showenv", "-gh") == before
    assert "mode-style fg=red" in before
    assert mux.written("runs") == "x\n"


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/dash"])
def test_the_link_outlasts_a_login_shell_that_replaces_path(mux, tmux, shell):
    (mux.home / ".profile").write_text(f"PS1='{PROMPT} '; PATH=/usr/bin:/bin; LOGIN=yes")
    tmux("new", "-d", "-s", "main", env={"SHELL": shell})
    mux.expect("main", PROMPT)
    tmux("send", 'tmux display -p "#S $LOGIN"; /usr/bin/tmux ls; echo "status $?"', "Enter")
    mux.expect("main", "status 1")
    screen = mux.capture("main", "--join")
    assert "main yes" in screen
    assert "this is the real tmux, and the socket is muxd's" in screen


def test_the_server_ends_with_its_last_session_and_starts_again_at_once(mux, tmux):
    assert tmux.error("ls") == f"error connecting to {mux.socket} (No such file or directory)"
    assert tmux("start", ";", "show", "-gv", "history-limit") == "2000"
    assert not mux.socket.exists()
    for _ in range(2):
        pid = int(tmux("new", "-dP", "-F", "#{pid}", "cat"))
        tmux("kill-session")
        assert not mux.socket.exists()
        wait_for(lambda pid=pid: not processes.alive(pid), "the server's end")
    terminal = tmux.attach("new", "read line; echo last words")
    terminal.enter("")
    assert terminal.wait() == 0
    terminal.expect("last words")
    wait_for(
        lambda: [each.name for each in mux.socket.parent.iterdir()] == ["socket.log"], "the end"
    )


def test_a_named_socket_is_muxds_own_and_a_real_tmuxs_is_left_alone(mux, tmux):
    scratch = {"TMUX_TMPDIR": mux.directory}
    path = tmux("-L", "other", "new", "-dP", "-F", "#{socket_path}", "cat", env=scratch)
    assert path.startswith(f"{mux.directory}/muxd-") and path.endswith("/other")
    assert not mux.socket.exists()
    with socket.socket(socket.AF_UNIX) as foreign:
        foreign.bind(theirs := f"{mux.directory}/real")
        for words in (["new", "-d"], ["kill-server"]):
            assert "may be a real tmux's" in tmux.error("-S", theirs, *words)
        inside = {"TMUX": f"{theirs},1,0", "MUXD_SOCKET": None} | scratch
        assert "/default (No such file" in tmux.error("ls", env=inside)


def test_a_call_imports_next_to_nothing(main):
    argv = [sys.executable, "-X", "importtime", MUXD_TMUX, "display", "-p", "x"]
    lines = main.mux.spawn(argv, stderr=subprocess.PIPE).communicate()[1].decode().splitlines()
    names = [line.rpartition("|")[2].strip() for line in lines]
    imported = set(names[names.index("site") :])
    assert imported - {"_socket"} == {"site", "muxproto", "muxproto.launcher"}


@pytest.mark.parametrize("name", ["python", "it's a python", "p" * 200])
def test_the_link_starts_whatever_the_path_of_python(tmp_path, monkeypatch, name):
    (python := tmp_path / name).symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    OwnCommands(SimpleNamespace(socket=str(tmp_path / "socket"))).for_tmux({}, 0)
    assert subprocess.check_output([tmp_path / "socket.tmux/tmux", "-V"]) == b"tmux 3.6\n"


def test_a_file_is_utf_8_whatever_the_servers_locale(tmux):
    tmux.configure("set -g @word é日\nrun 'echo é日 > said'")
    tmux("new", "-d", "cat", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert tmux("show", "-gv", "@word") == "é日"
    assert (tmux.mux.home / "said").read_text() == "é日\n"


def test_an_attach_says_when_the_server_has_not_read_the_config(mux, tmux):
    tmux.configure("set -g prefix C-a")
    mux.new("main", "cat")
    tmux.attach("attach").expect("config was not read")


def test_after_a_reboot_a_terminal_gets_its_sessions_back_and_a_script_tmuxs_words(mux, tmux):
    for name in ("first", "work", "named", "last"):
        tmux("new", "-ds", name, ";", "splitw", "-t", name)
    reboot(mux)
    assert tmux.error("attach") == "no sessions"
    mux.terminal(MUXD_TMUX, "ls", cols=200).expect("saved sessions: first, last, named, work")
    for name, words in [
        ("last", ["attach"]),
        ("work", ["new", "-A", "-s", "work"]),
        ("named", ["attach", "-t", "named"]),
    ]:
        terminal = mux.terminal(MUXD_TMUX, *words, cols=200)
        terminal.expect(f"session {name} is restored")
        assert len(tmux("lsp", "-t", name).splitlines()) == 2
    terminal.expect("saved sessions: first;")
    mux.terminal(MUXD_TMUX, "new", "-s", "first").expect("is set aside as 'first~old'")


def test_kill_server_leaves_sessions_that_only_restore_brings_back(mux, tmux):
    tmux("new", "-ds", "work", ";", "splitw")
    tmux("kill-server")
    terminal = mux.terminal(MUXD_TMUX, "attach")
    terminal.expect("no sessions")
    terminal.wait()  # and so has the server that it started
    assert mux.run("restore").stdout == "work\n"
    assert len(mux.json("panes")) == 2


def test_both_commands_find_one_server_under_tmuxs_scratch_folder(mux, tmux):
    env = {"TMUX_TMPDIR": mux.directory, "MUXD_SOCKET": None}
    assert tmux("new", "-dP", "-s", "s", "-F", "#{socket_path}", env=env).startswith(
        str(mux.directory)
    )
    assert mux.run("list", "--format", "#S", env=env).stdout == "s\n"
