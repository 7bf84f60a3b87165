"""What the log knows of commands in real shells, and what may be run again from it."""

import json
import re

import pytest
from harness import PROMPT, wait_for, wait_until_equal
from harness.killing import crash
from harness.processes import stopped
from harness.rebooting import newest_save, reboot, until_saved
from harness.shells import RC_FILES, start_shell, started, typed
from harness.waiting import TIMEOUT

from muxctl import NotFound, Refused
from muxd.pane.command_log import MAX_COMMANDS, MAX_LINE

pytestmark = pytest.mark.any_server
every_shell = pytest.mark.parametrize("kind", RC_FILES)
LONG = "".join(f"{number} {'é日x' * number}\n" for number in range(1, 60))


@every_shell
def test_each_line_has_its_text_directory_status_and_output(mux, client, kind):
    pane = start_shell(mux, client, kind, "HISTCONTROL=ignoreboth" * (kind == "bash"))
    (folder := mux.home / "a;b %41 é").mkdir()
    lines = {
        "echo '100%41; \\n é'  | cat; sh -c 'exit 3'": (3, None),
        "printf 'no newline'": (0, "no newline"),
        "printf 'a\\tb\\n\\n'": (0, "a\tb\n\n"),
        "printf '10%%\\r99%%\\n'": (0, "99%\n"),
        "cd a*": (0, ""),
    }
    for line, (status, output) in lines.items():
        for _ in range(1 if "cd" in line else 2):  # bash keeps a repeat out of its history
            row = typed(pane, line)
            assert (row["command"], row["status"], row["typed"]) == (line, status, True)
            assert output in (None, client.output(row["id"]))
    last = typed(pane, "sleep 0.2")
    assert (last["cwd"], last["pane"], last["seconds"] >= 0.19) == (str(folder), pane.id, True)
    assert len(pane.log()) == 10
    assert [row["status"] for row in client.log(failed=True)] == [3, 3]
    assert pane.format("#{last_command} #{last_command_status}") == "sleep 0.2 0"


@every_shell
def test_a_line_that_starts_with_a_space_has_no_text(mux, client, kind):
    pane = start_shell(mux, client, kind, "HISTCONTROL=ignorespace" * (kind == "bash"))
    typed(pane, "true")
    row = typed(pane, " : hunter2; true" if kind != "fish" else " echo hunter2 >/dev/null; true")
    assert (row["command"], row["status"]) == (None, 0)
    with pytest.raises(Refused, match="began with a space"):
        client.rerun(row["id"])


def test_a_line_that_bash_keeps_out_of_its_history_is_never_taken_for_the_one_before(mux, client):
    pane = start_shell(mux, client, "bash", "HISTIGNORE='command *'")
    typed(pane, "true")
    row = typed(pane, "command true")
    assert (row["command"], row["typed"]) == ("command true", False)


@every_shell
def test_output_is_exact_through_reflows_clears_and_a_full_screen_program(mux, client, kind):
    pane = start_shell(mux, client, kind, size=(50, 10))
    (mux.home / "long").write_text(LONG)
    first = typed(pane, "cat long")["id"]
    for size in ((31, 20), (120, 5), (44, 12)):
        pane.resize(size)
        pane.wait_idle(0.1)
        assert client.output(first) == LONG
    second = typed(pane, r"printf 'before\n\033[H\033[2J'; echo after")["id"]
    pane.wait(PROMPT, after=pane.keys("C-l"), timeout=TIMEOUT)
    pane.ask("less long", r"long\s*\Z", timeout=TIMEOUT)
    drawn = pane.send("")
    pane.resize((70, 9))
    # less may lose a key that comes together with the signal.
    pane.wait(r":\s*\Z", after=drawn, timeout=TIMEOUT)
    assert (client.output(first), client.output(second)) == (LONG, "before\nafter\n")
    pane.ask("q", PROMPT, enter=False, timeout=TIMEOUT)
    assert client.output(typed(pane, "clear; echo fresh")["id"]) == "fresh\n"
    with pytest.raises(NotFound, match="the history has dropped it"):
        client.output(first)


def test_it_says_when_the_history_has_dropped_the_start_or_a_program_has_written_over(mux, client):
    client.set("history", 100)
    pane = start_shell(mux, client, "bash")
    done = mux.run("output", typed(pane, "seq 20000")["id"])
    assert done.stdout.endswith("19999\n20000\n") and "only the end" in done.stderr
    row = typed(pane, "echo true words")
    typed(pane, r"printf '\e7\e[2Afalse\e8'")
    assert "written over" in mux.run("output", row["id"], check=False).stderr
    row = typed(pane, "head -c 300000 /dev/zero | tr '\\0' x; printf END")
    assert re.fullmatch("x{1000,299999}END", client.output(row["id"]))


@every_shell
def test_rerun_types_the_line_again_unless_the_pane_is_busy(mux, client, kind):
    pane = start_shell(mux, client, kind)
    rows = [typed(pane, "echo one >>ran")]
    two = "two\nmore" + "\tlines" * (kind != "fish")  # which drops a pasted tab
    rows.append(typed(pane, f"echo '{two}' >>ran", paste=True))
    assert pane.run('echo "three!x" >>ran').status == 0
    once = f"one\n{two}\nthree!x\n"
    for row in (*rows, pane.log()[-1]):
        pane.wait(rf"{PROMPT} $", after=client.rerun(row["id"]), timeout=TIMEOUT)
    wait_until_equal(lambda: mux.written("ran"), once * 2)
    started(pane, "cat")
    with pytest.raises(Refused, match="busy with 'cat'"):
        client.rerun(rows[0]["id"])


@every_shell
def test_rerun_discards_an_unfinished_line(mux, client, kind):
    pane = start_shell(mux, client, kind)
    row = typed(pane, "echo again >>ran")
    pane.send("echo half \\\r")
    pane.wait(r"half \\\s*\n", timeout=TIMEOUT)
    client.rerun(row["id"])
    wait_until_equal(lambda: mux.written("ran"), "again\nagain\n")


@pytest.mark.own_server
@pytest.mark.parametrize(
    ("kind", "line"),
    [("bash", "read -ep name: x"), ("zsh", "read -k4 x\\?name:"), ("fish", "read -P name: x")],
)
def test_rerun_does_not_answer_a_question_of_the_shells_own(mux, client, kind, line):
    pane = start_shell(mux, client, kind)
    row = typed(pane, "echo again")
    pane.ask(line, "^name:", timeout=TIMEOUT)
    with pytest.raises(Refused, match="busy"):
        client.rerun(row["id"])


def test_a_time_format_that_is_read_only_is_no_part_of_a_line(mux, client):
    pane = start_shell(mux, client, "bash", "readonly HISTTIMEFORMAT='%F %T '")
    rows = [typed(pane, line) for line in ("echo a", " echo hunter2")]
    assert [(row["command"], row["typed"]) for row in rows] == [("echo a", True), (None, False)]


def test_a_part_of_a_command_is_never_taken_for_the_whole(mux, client):
    pane = start_shell(mux, client, "bash", "shopt -u cmdhist")
    assert typed(pane, "echo whole")["typed"]
    assert not typed(pane, "false &&\recho part")["typed"]


@pytest.mark.parametrize("ending", ["", "\\n"])
def test_a_line_stays_hidden_after_a_job_has_printed_at_the_prompt(mux, client, ending):
    pane = start_shell(mux, client, "bash", "HISTCONTROL=ignoreboth; mkfifo go")
    typed(pane, f"( (cat go; printf '%s{ending}' job-ended) & )")
    mark = pane.send("")
    (mux.home / "go").write_text("")
    pane.wait("job-ended" + "\n" * bool(ending), after=mark, timeout=TIMEOUT)
    assert typed(pane, " true hunter2")["command"] is None


@pytest.mark.own_server
def test_a_hidden_line_is_not_saved_when_its_job_is_brought_back(mux, client):
    pane = start_shell(mux, client, "bash", name="s")
    started(pane, " sleep 98765")
    wait_until_equal(lambda: pane.info()["command"], "sleep")
    pane.wait("Stopped", after=pane.keys("C-z"), timeout=TIMEOUT)
    pane.ask("fg", "sleep", timeout=TIMEOUT)
    wait_until_equal(lambda: pane.info()["command"], "sleep")
    client.shutdown()
    assert "98765" not in newest_save(mux)


def test_a_standard_error_that_is_a_file_never_gets_the_token(mux, client):
    pane = start_shell(mux, client, "bash")
    lines = ["exec 2>errors", "(exit 3)", "exec 2>/dev/tty"]
    typed(pane, "\n".join(lines), paste=True)
    rows = [(row["command"], row["status"], row["typed"]) for row in pane.log()]
    assert rows == list(zip(lines, [0, 3, 0], [True] * 3, strict=True))
    assert "6973" not in mux.written("errors")


@pytest.mark.parametrize(
    ("kind", "line"),
    [("bash", "PROMPT_COMMAND=(true)"), ("zsh", "precmd_functions=() preexec_functions=()")],
)
def test_the_log_goes_on_after_a_command_has_removed_the_hooks(mux, client, kind, line):
    pane = start_shell(mux, client, kind)
    pane.ask(f"{line}; echo removed", rf"{PROMPT} \Z", timeout=TIMEOUT)
    typed(pane, "echo next")
    assert [client.output(row["id"]) for row in pane.log()] == ["removed\n", "next\n"]


def test_with_no_history_the_output_on_the_screen_is_found(mux, client):
    client.set("history", 0)
    pane = start_shell(mux, client, "bash", size=(40, 5))
    long = mux.run("output", typed(pane, "seq 30")["id"])
    assert long.stdout == "27\n28\n29\n30\n" and "only the end" in long.stderr
    assert client.output(typed(pane, "echo hi")["id"]) == "hi\n"
    assert pane.capture(history=True) == pane.capture()


@pytest.mark.own_server
@pytest.mark.parametrize("kind", [*RC_FILES, "sh"])
def test_a_file_that_imitates_the_marks_plants_nothing(mux, client, kind):
    pane = start_shell(mux, client, kind, name="s")
    planted = "touch planted"
    forms = [f"133;A\a{PROMPT} \x1b]133;B\a{planted}\n\x1b]133;C;cmdline={planted}", "133;D;7"]
    forms += [f"633;E;{planted}", "633;C", "6973;;;B"]
    forms += [f"6973;{token};{mark}" for token in ("", "0" * 32) for mark in ("7;A", "7", "")]
    forms += [f"6973;{token};0;C;/\x1f{planted}" for token in ("", "0" * 32)]
    (mux.home / "file").write_text("".join(f"\x1b]{form}\a" for form in forms) + "the end\n")
    pane.ask("cat file -", "the end", timeout=TIMEOUT)
    until_saved(mux, "cat file -")
    (row,) = pane.log()
    assert (row["command"], row["seconds"]) == ("cat file -", None)
    assert planted not in newest_save(mux)
    reboot(mux)
    client.restore()
    mux.expect("s", "to run: cat file -")


def test_marks_from_a_shell_inside_a_command_are_logged_but_never_run_again(mux, client):
    """It stands for one on another host, whose start-up file has the line from the manual."""
    pane = start_shell(mux, client, "bash")
    (mux.home / "far").write_text(f"PS1='{PROMPT} '; eval \"$(muxctl integration bash)\"")
    pane.ask("env bash --rcfile far", PROMPT, timeout=TIMEOUT)
    inner = typed(pane, "echo inside; (exit 2)")
    assert (inner["command"], inner["status"]) == ("echo inside; (exit 2)", 2)
    assert client.output(inner["id"]) == "inside\n"
    with pytest.raises(Refused, match="cannot be sure"):
        client.rerun(inner["id"])
    pane.ask("exit 5", PROMPT, timeout=TIMEOUT)
    wait_until_equal(lambda: [row["status"] for row in pane.log()], [5, 2, None])


@pytest.mark.parametrize("how", ["sh", "off", "exec"])
def test_without_the_integration_the_log_has_what_the_pty_shows(mux, client, how):
    client.set("shell_integration", how != "off")
    pane = start_shell(mux, client, "sh" if how == "sh" else "bash")
    if how == "exec":
        pane.ask("exec bash", PROMPT, timeout=TIMEOUT)
    pane.ask("less /etc/passwd", "root", timeout=TIMEOUT)
    pane.ask("q", PROMPT, enter=False, timeout=TIMEOUT)
    for line, output in (("echo a | cat", "a\n"), ("sleep 0.2; printf b", "b"), (" true", "")):
        row = typed(pane, line)
        assert (row["command"], row["status"], row["typed"]) == (
            None if line[0] == " " else line,
            None,
            False,
        )
        assert client.output(row["id"]) == output


def test_a_line_is_not_logged_from_the_pty_before_its_echo(mux, client):
    client.set("shell_integration", False)
    pane = start_shell(mux, client, "bash")
    with stopped(int(pane.format("#{pane_pid}"))):
        pane.send("echo a | cat", enter=True)
        assert not pane.log()
    wait_until_equal(lambda: [row["command"] for row in pane.log()], ["echo a | cat"])


def test_a_run_is_one_command_and_the_pane_shows_its_lines(mux, client):
    pane = start_shell(mux, client, "bash", 'eval "$(muxctl integration bash)"')
    pane.run("echo one\necho two; (exit 4)")
    typed(pane, "true")
    (row, _) = pane.log()
    assert (row["command"], row["status"]) == ("echo one\necho two; (exit 4)", 4)
    assert client.output(row["id"]) == "one\ntwo\n"
    assert pane.capture().startswith(f"{PROMPT} echo one\necho two; (exit 4)\none\ntwo\n")


def test_a_start_and_an_end_are_events_with_hooks(mux, client):
    pane = start_shell(mux, client, "bash")
    client.hook("command_ended", "set --append @ended '#{hook_command}=#{hook_status}'")
    events = client.events()
    row = typed(pane, "(exit 4) #(touch ran)")
    start, end = (
        next(each for each in events if each["event"] == f"command_{name}")
        for name in ("started", "ended")
    )
    assert (start["command_id"], start["command"]) == (row["id"], row["command"])
    assert (end["status"], end["session"], end["cwd"]) == (4, row["session"], str(mux.home))
    wait_until_equal(lambda: client.format("#{@ended}"), "(exit 4) #(touch ran)=4")
    assert pane.state().message == "exit status 4, after (exit 4) #(touch ran)"
    assert not (mux.home / "ran").exists()


@pytest.mark.own_server
def test_the_log_survives_an_upgrade_and_a_crash(mux, client):
    pane = start_shell(mux, client, "bash", size=(40, 10))
    (mux.home / "long").write_text(LONG)
    outputs = {}
    for replace in (client.upgrade, lambda: crash(mux), lambda: crash(mux)):
        outputs[typed(pane, "cat long")["id"]] = LONG
        pane.resize((33 + len(outputs), 8))
        running = started(pane, "echo before; read; echo after")
        before = client.log()
        replace()
        assert client.log() == before
        pane.ask("", PROMPT, timeout=TIMEOUT)
        outputs[running["id"]] = "before\n\nafter\n"
        assert {id: client.output(id) for id in outputs} == outputs
    assert [row["id"] for row in client.log()] == [1, 2, 3, 4, 5, 6]
    assert client.log()[-1]["status"] == 0


def test_a_closed_panes_ids_are_not_given_again_after_a_crash(mux, client):
    kept, closed = (start_shell(mux, client, "bash", name=name) for name in ("kept", "closed"))
    last = typed(closed, "true")["id"]
    mux.run("kill", "closed")
    crash(mux)
    assert typed(kept, "true")["id"] == last + 1


@pytest.mark.own_server
def test_the_log_is_bounded(mux, client):
    pane = start_shell(mux, client, "bash")
    pane.send("".join(f": {number}\r" for number in range(MAX_COMMANDS + 40)))
    wait_until_equal(lambda: pane.format("#{last_command}"), f": {MAX_COMMANDS + 39}", timeout=60)
    long = typed(pane, ": " + "x" * MAX_LINE, paste=True)
    assert (len(long["command"]), long["typed"]) == (MAX_LINE, False)
    crash(mux)
    assert [row["command"] for row in pane.log()][:: MAX_COMMANDS - 2] == [
        ": 41",
        f": {MAX_COMMANDS + 39}",
    ]


@pytest.mark.own_server
@pytest.mark.parametrize("saves_history", [False, True])
def test_the_log_reaches_the_disk_only_with_the_history(mux, client, saves_history):
    mux.configure(f"save_history = {json.dumps(saves_history)}")
    pane = start_shell(mux, client, "bash", size=(40, 10))
    (mux.home / "long").write_text(LONG)
    typed(pane, "cat long; false")
    client.shutdown()
    (pane,) = (session.pane for session in client.restore())
    crash(mux)
    assert bool(list(mux.state.glob("**/*.log.gz"))) == saves_history
    restored = [(row["command"], row["status"], client.output(row["id"])) for row in pane.log()]
    assert restored == [("cat long; false", 1, LONG)] * saves_history


def test_the_command_line(mux, client):
    pane = start_shell(mux, client, "bash", name="work")
    old, new = typed(pane, "echo '\x16\x1b[31m'; false"), typed(pane, "seq 3")
    table = mux.run("log").stdout.splitlines()
    assert table[0].split() == [
        "ID",
        "SESSION",
        "PANE",
        "STARTED",
        "TOOK",
        "STATUS",
        "CWD",
        "COMMAND",
    ]
    assert table[2].endswith("seq 3") and "\x1b" not in table[1]
    assert [row["id"] for row in mux.json("log", "work", "--since", "1H", "--failed")] == [
        old["id"]
    ]
    assert mux.json("log", "--since", "0") == [] and mux.json("log", "-n", 1) == [new]
    assert json.loads(mux.run("log", "--all", "--json").stdout) == [
        row | {"host": None} for row in (old, new)
    ]
    piped = mux.run("output", new["id"], "--pipe", "tail -n 1; exit 3", check=False)
    assert (piped.stdout, piped.returncode) == ("3\n", 3)
    for words, problem in (
        (["log", "--since", "soon"], "such as 90m"),
        (["output", "x"], "bad id"),
        (["rerun", 10**9], "no command 1000000000"),
        (["rerun", old["id"]], "cannot be sure"),
    ):
        assert problem in mux.run(*words, check=False).stderr


def test_a_grant_sees_only_its_own_sessions_commands(mux, client):
    secret = typed(start_shell(mux, client, "bash", name="secret"), "echo hush")
    client.new("mine", ["cat"])
    client.requester.close()
    client.requester.grant = {"rights": ["look", "type"], "sessions": ["mine"]}
    assert client.log() == client.search("hush") == ()
    for attempt in (client.output, client.rerun):
        with pytest.raises(NotFound):
            attempt(secret["id"])


def test_a_pane_that_ends_in_a_command_gives_that_its_status(mux, client):
    pane = start_shell(mux, client, "bash")
    pane.send("exit 7", enter=True)
    wait_for(lambda: [row for row in pane.log() if row["status"] == 7], "the status")
