"""Each mistake gets one line with the cause and the cure, and the right exit status."""

import os

from harness import MUXCTL, wait_for


def refusal(mux, *words, **options):
    done = mux.run(*words, check=False, **options)
    assert done.stdout == "" and done.stderr.startswith("muxctl: "), (words, done)
    assert done.stderr.endswith("\n") and done.stderr[:-1].isprintable(), (words, done)
    return done.returncode, done.stderr


def check(mux, status, cases):
    for words, *parts in cases:
        found, line = refusal(mux, *words)
        assert found == status and all(part in line for part in parts), (words, found, line)


def test_usage_errors_start_no_server(mux):
    cases = [
        (["lsit"], "'lsit'", "'list'"),
        (["new", "-d", "--size", "0x0"], "'0x0'", "120x40"),
        (["resize", "a", "1001x5"], "'1001x5'", "1000x1000"),
        (["new", "-d", "a:b"], "'a:b'", "without ':'"),
        (["new", "-d", "\x1b[2J\n"], r"\x1b[2J\x0a"),
        (["new", "-d", b"\xff"], "bad name"),
        (["rename", "a"], "needs", "--help"),
        (["-S"], "-S"),
    ]
    check(mux, 2, cases)
    assert os.listdir(mux.socket.parent) == []


def test_what_cannot_be_done_leaves_the_sessions_as_they_were(mux):
    mux.new("a", "cat")
    mux.new("b", "cat")
    (mux.home / "plain").write_text("")
    unknown = [[name, "nope"] for name in ("kill", "capture", "panes", "detach", "resize")]
    cases = [
        *((words, "'nope'", "list") for words in [*unknown, ["rename", "nope", "c"]]),
        (["kill", "%99"], "%99"),
        (["kill", "a:7"], "7"),
        (["kill", "a:0.7"], "7"),
        (["kill", "%²"], "%²"),
        (["kill", ""],),
        (["kill", b"\xff\x1b"],),
        (["new", "-d", "a"], "'a'", "exists"),
        (["rename", "a", "b"], "'b'", "exists"),
        (["new", "-d", "--", "no-such-program"], "'no-such-program'", "PATH"),
        (["new", "-d", "--", "./plain"], "'./plain'", "Permission denied"),
        (["new", "-d", "--", ""], "cannot start"),
        (["new", "-d", "--cwd", "no\nwhere"], r"no\x0awhere", "--cwd"),
    ]
    check(mux, 1, cases)
    assert [row["name"] for row in mux.json("list")] == ["a", "b"]


def test_without_a_server_or_a_terminal(mux):
    cases = [
        (["status"], "no server"),
        (["kill", "a"], "no server"),
        (["attach"], "terminal"),
        (["new", "a"], "terminal"),
        (["-S", mux.directory / ("x" * 120), "new", "-d"], "too long", "-S"),
        (["-S", mux.home / ".profile" / "socket", "new", "-d"], ".profile"),
    ]
    check(mux, 1, cases)
    assert mux.run("list").stdout == ""
    assert mux.json("list") == []
    assert os.listdir(mux.socket.parent) == []


def test_errors_reach_an_attaching_terminal(mux):
    mux.new("a", "cat")
    for words, status, cause in [
        (["--no-create", "nope"], 1, "'nope'"),
        (["b", "--", "no-such-program"], 1, "'no-such-program'"),
        (["80x24"], 2, "bad name"),
    ]:
        terminal = mux.terminal(MUXCTL, "attach", *words, cols=200)
        assert terminal.wait() == status
        (line,) = filter(None, terminal.lines)
        assert cause in line
        assert terminal.settings() == terminal.initial_settings


def test_text_from_programs_and_users_stays_text(mux):
    directory = mux.home / "d\x1b[31m\n<b>"
    directory.mkdir()
    name = "n\u202e<i>"
    title = r"printf '\033]2;t\342\200\256<u>\007'; exec cat"
    mux.run("new", name, "-d", "--cwd", directory, "--", "sh", "-c", title)
    wait_for(lambda: "<u>" in mux.json("panes")[0]["title"], "the title")
    assert mux.json("panes")[0]["cwd"] == str(directory)
    tables = mux.run("list").stdout + mux.run("panes").stdout
    assert tables.count("\n") == 4
    assert all(part in tables for part in (r"n\u202e<i>", r"d\x1b[31m\x0a<b>", r"t\u202e<u>"))
    wait_for(lambda: "<i>" in mux.log, "the name in the log")
    assert (tables + mux.log).replace("\n", "").isprintable()
