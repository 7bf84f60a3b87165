"""What a program inherits: the caller's surroundings, and nothing of the server's."""

import os
import resource
import signal
from pathlib import Path

from harness import MUXCTL, wait_for

from muxproto import __version__


def proc(mux, session):
    return Path(f"/proc/{mux.json('panes', session)[0]['pid']}")


def environment(process):
    entries = (process / "environ").read_bytes().split(b"\0")[:-1]
    return dict(os.fsdecode(entry).split("=", 1) for entry in entries)


def status(process):
    return dict(line.split(":\t", 1) for line in (process / "status").read_text().splitlines())


def test_the_environment_directory_and_umask_are_the_callers(mux):
    mux.run("new", "first", "-d", env={"SERVER_ONLY": "1"})
    directory = mux.home / os.fsdecode(b"d\xff")
    directory.mkdir()
    changes = {"TERM": "nonsense", "ODD": os.fsdecode(b"\xfe\n="), "LANG": None, "A": "old"}
    argv = [MUXCTL, "new", "a", "-d", "-e", "A=new", "--", "cat"]
    assert mux.spawn(argv, env=changes, cwd=directory, umask=0o027).wait() == 0
    process = proc(mux, "a")
    found = environment(process)
    assert found.pop("PWD", str(directory)) == str(directory)
    assert found.pop("MUXD_INSTANCE")
    assert found == mux.environment(changes) | {
        "A": "new",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "TERM_PROGRAM": "muxd",
        "TERM_PROGRAM_VERSION": __version__,
        "MUXD_SESSION": "a",
        "SSH_AUTH_SOCK": f"{mux.socket}.agent",
        "MUXD_PANE": mux.json("panes", "a")[0]["id"],
    }
    assert (process / "cwd").readlink() == directory
    assert status(process)["Umask"] == "0027"


def test_no_variable_names_the_terminal_that_muxctl_ran_in(mux):
    names = "KITTY_WINDOW_ID WEZTERM_PANE VTE_VERSION ITERM_SESSION_ID WT_SESSION ZELLIJ TMUX STY"
    names += " ZED_TERM NVIM BYOBU_BACKEND __CFBundleIdentifier"
    outer = dict.fromkeys([*names.split(), "TERM_PROGRAM", "KITTY_CONFIG_DIRECTORY"], "outer")
    mux.run("new", "a", "-d", "-e", "WINDOWID=asked", "--", "cat", env=outer)
    mux.run("window", "a", "--", "cat", env=outer)
    first, second = (environment(Path(f"/proc/{pane['pid']}")) for pane in mux.json("panes"))
    for found in (first, second):
        assert [name for name in found if found[name] == "outer"] == ["KITTY_CONFIG_DIRECTORY"]
    assert first["WINDOWID"] == "asked"


def test_the_directory_and_program_are_found_from_the_caller(mux):
    mux.new("first", "cat")
    tools = mux.home / "tools"
    tools.mkdir()
    (tools / "show").write_text('#!/bin/sh\necho "$(pwd)|$1|$2"; read end')
    (tools / "show").chmod(0o700)
    mux.run("new", "a", "-d", "--cwd", "tools", "--", "show", "$x *", "", env={"PATH": tools})
    mux.expect("a", f"{tools}|$x *|\n")


def test_signals_descriptors_and_limits_start_clean(mux):
    def spoil():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP, signal.SIGCHLD])
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 300))

    with open(os.devnull) as stray:
        argv = [MUXCTL, "new", "a", "-d", "--", "cat"]
        assert mux.spawn(argv, preexec_fn=spoil, pass_fds=[stray.fileno()]).wait() == 0
    mux.new("b", "cat")
    for name in "ab":
        process = proc(mux, name)
        found = status(process)
        masks = int(found["SigIgn"], 16) | int(found["SigBlk"], 16)
        assert [number for number in signal.valid_signals() if masks >> number - 1 & 1] == []
        assert sorted(os.listdir(process / "fd")) == ["0", "1", "2"]
        assert resource.prlimit(int(process.name), resource.RLIMIT_NOFILE) == (200, 300)
    mux.new("c", "false")
    wait_for(lambda: mux.json("list")[-1]["exit_status"] == 1, "the program to be reaped")


def test_the_terminal_is_its_own_and_has_a_size_and_utf8(mux):
    mux.new("a", "dash", "-c", "stty -a </dev/tty; read end")
    mux.expect("a", " iutf8")
    assert "rows 24; columns 80" in mux.capture("a")
