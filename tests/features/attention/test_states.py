"""Each source of a pane's state, with real programs, and how a state is read and ended."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROMPT, Puppet, killing, processes, wait_for, wait_until_equal
from harness.desk import press
from harness.shells import start_shell, typed
from harness.states import at_prompt, claim, expect_state
from harness.waiting import TIMEOUT

from muxctl import Refused, UsageError
from muxproto.commands.parsing import find

pytestmark = pytest.mark.any_server

# Through env, it starts without muxd's own integration.
BASH = ["env", "bash", "--norc"]
INTEGRATED = {
    "bash": (BASH, 'PROMPT_COMMAND="last=\\$?;"; eval "$(muxctl integration bash)"'),
    "bash with both": (BASH[1:], 'PROMPT_COMMAND="last=\\$?;"; eval "$(muxctl integration bash)"'),
    "zsh": (["zsh", "-f"], 'eval "$(muxctl integration zsh)"'),
    "fish": (
        ["fish", "--no-config", "-C", f"function fish_prompt; printf '{PROMPT} '; end"],
        "muxctl integration fish | source",
    ),
}
MAKEFILE = "good:\n\tsleep 1.3; touch $@\nbad:\n\tsleep 1; exit 1\n"


def states_of(events):
    """Each pane's states in order, up to a notification that the test has sent."""
    found = {}
    for event in events:
        if event["event"] == "program_state":
            found.setdefault(event["pane"], []).append(event["program_state"])
        if event.get("kind") == "command":
            break
    return found


def test_twelve_panes_in_three_sessions_show_their_states_and_no_false_alarm(mux, client):
    (mux.home / "Makefile").write_text(MAKEFILE)
    (mux.home / "asks").write_text(claim("blocked", "Deploy?", kind="permission"))
    (mux.home / "rc").write_text('eval "$(muxctl integration bash)"\n')
    client.set("done_after", 1)
    marking = ["env", "bash", "--rcfile", "rc"]
    getpass = f"{sys.executable} -c 'import getpass; getpass.getpass()'"
    # Each pane's shell, what is typed there, and all the states that it may go through.
    plans = [
        (BASH, "make good", ["done"]),
        (marking, "make bad", ["working", "error"]),
        (marking, "make -B good", ["working", "done"]),
        (BASH, "make missing", []),
        (BASH, "read -rs -p 'Password: '", ["blocked"]),
        (marking, getpass, ["working", "blocked"]),
        (BASH, "vim --clean notes", []),
        (["sh"], "stty -echo; sleep 600", []),
        (BASH, "(cat asks; read answer)", ["blocked"]),
        (BASH, r"(printf '\e]9;4;1;40\a'; sleep 600)", ["working"]),
        (["sh"], "sh -c 'muxctl state error \"disk full\"'", ["error"]),
        (BASH, f"{sys.executable} -q", []),
    ]
    events, panes = client.events(), []
    for number, (shell, _, _) in enumerate(plans):
        if number % 4 == 0:
            panes.append((session := client.new(f"s{number // 4}", shell)).pane)
        else:
            panes.append(session.new_window(shell))
    for pane, (_, line, _) in zip(panes, plans, strict=True):
        pane.wait(r"(sh>|[$#]) $", timeout=TIMEOUT)
        pane.send(line, enter=True)

    expected = {pane.id: plan[2] for pane, plan in zip(panes, plans, strict=True)}
    wait_until_equal(
        lambda: {row["id"]: row["program_state"] for row in mux.json("panes")},
        {id: ["idle", *states][-1] for id, states in expected.items()},
    )
    panes[6].wait("notes", timeout=TIMEOUT)
    for pane in panes:
        pane.wait_idle(0.1, timeout=TIMEOUT)
    client.notify("the end")
    assert states_of(events) == {id: states for id, states in expected.items() if states}
    assert [row["program_state"] for row in mux.json("list")] == ["error", "blocked", "blocked"]
    assert panes[0].state().message.startswith("make good finished after ")
    assert panes[1].state().message == "exit status 2, after make bad"
    assert (panes[8].state().message, panes[9].state().progress) == ("Deploy?", 40)
    assert "blocked        Deploy?" in mux.run("list").stdout
    assert "error          disk full" in mux.run("panes").stdout
    assert mux.run("list", "-F", "#{program_state}").stdout == "error\nblocked\nblocked\n"
    assert panes[9].format("#{program_progress} #{window_program_state}") == "40 working"
    assert panes[9].format("#{session_program_message}") == "Deploy?"

    for answered in (panes[4], panes[8]):
        answered.send("yes", enter=True)
    panes[9].keys("C-c")
    panes[8].wait_state("done", timeout=TIMEOUT)
    expect_state(panes[4], "done")
    expect_state(panes[9], "idle")


def test_what_one_job_left_does_not_hide_the_next(client):
    client.set("done_after", 0)
    pane, events = at_prompt(client.new("main", BASH).pane), client.events()
    pane.set_state("error", "old")
    for _ in range(2):
        pane.send(r"(printf '\e]9;4;1;5\a'; read; printf '\e]7501;state=blocked\a')", enter=True)
        expect_state(pane, "working")
        pane.keys("Enter")
        expect_state(pane, "done")
    client.notify("the end")
    assert [each for each in states_of(events)[pane.id] if each == "working"] == ["working"] * 2


@pytest.mark.parametrize("shell", INTEGRATED)
def test_with_the_integration_a_failure_is_an_error_and_an_interruption_is_not(client, shell):
    argv, line = INTEGRATED[shell]
    pane = at_prompt(client.new("main", argv).pane)
    pane.run(line, timeout=TIMEOUT)
    pane.run(line, timeout=TIMEOUT)
    events = client.events()
    pane.send("sh -c 'exit 3'", enter=True)
    assert pane.wait_state("error", timeout=TIMEOUT).message.startswith("exit status 3")
    if "bash" in shell:  # the user's own hook still sees the status
        assert pane.wait(r"^\[3\]", after=pane.send('echo "[$last]"', enter=True), timeout=TIMEOUT)
    else:
        pane.send("true", enter=True)
    expect_state(pane, "idle")
    assert pane.run("false", timeout=TIMEOUT).status == 1
    expect_state(pane, "error")
    pane.wait(
        "^up", after=pane.send("sh -c 'echo up; exec sleep 600'", enter=True), timeout=TIMEOUT
    )
    pane.keys("C-z")
    expect_state(pane, "idle")
    client.notify("the end")
    states = [state for state in states_of(events)[pane.id] if state != "working"]
    assert states[-4:] == ["error", "idle", "error", "idle"]


def test_an_outcome_lasts_until_a_client_comes_or_types_but_a_question_stays(mux, client):
    session = client.new("main", ["cat"])
    first, second = session.pane, session.new_window(["cat"])
    watcher, terminal = mux.attach("-r", "main:1"), mux.attach("main:0")
    for pane in (first, second):
        pane.set_state("error")
    watcher.type("x")
    second.send("from a script")
    watcher.expect("from a script")
    assert [pane.state().state for pane in (first, second)] == ["error", "error"]
    terminal.type("x")
    expect_state(first, "idle")
    assert second.state().state == "error"
    first.set_state("blocked")
    press(terminal, "n")
    expect_state(second, "idle")
    press(terminal, "p")
    terminal.enter("typed")
    first.wait("typed", timeout=TIMEOUT)
    assert first.state().state == "blocked"


def test_leaving_an_editor_is_no_finished_job(mux, client):
    client.set("done_after", 0)
    terminal = mux.attach("main", "--", *BASH)
    pane = at_prompt(client.pane("main"))
    events = client.events()
    terminal.enter("(muxctl state working; exec vim --clean)")
    terminal.expect("VIM")
    terminal.enter(":q")
    expect_state(pane, "idle")
    client.notify("the end")
    assert states_of(events) == {pane.id: ["working", "idle"]}


def test_a_panes_own_program_gives_an_outcome_when_it_exits(client):
    client.set("done_after", 0)
    good, bad = client.new("good", ["true"]), client.new("bad", ["sh", "-c", "exit 4"])
    assert bad.wait_state("done", "error", timeout=TIMEOUT).message == "exit status 4"
    assert good.wait_state("done", "error", timeout=TIMEOUT).state == "done"
    with pytest.raises(Refused, match="has ended, and is not blocked"):
        good.wait_state("blocked", timeout=TIMEOUT)
    bad.respawn(["cat"])
    expect_state(bad, "idle")


def test_waiters_and_hooks_see_a_state_however_brief(mux, client):
    session, puppet = client.new("main", ["cat"]), Puppet(mux)
    client.hook("program_state", "set --append @seen '#{program_state}:#{program_message} '")
    # A stream's first resume point says that the server has begun to wait.
    waiter = client.requester.exchange(find("wait"), {"target": "main", "state": ["error,blocked"]})
    next(waiter)
    pane = session.new_window(puppet.argv)
    puppet.print(claim("blocked", "#(touch ran)") + claim("working") + "\x1b]7501;?\a")
    with pytest.raises(StopIteration) as ended:
        next(waiter)
    assert (ended.value.value["pane"], ended.value.value["program_state"]) == (pane.id, "blocked")
    wait_until_equal(lambda: client.format("#{@seen}"), "blocked:#(touch ran) working: ")
    wait_for(lambda: puppet.received.startswith(b"\x1b]7501;?:states="), "the answer")
    assert pane.state().state == "working"


def test_a_state_that_is_declared_in_a_line_lasts_until_the_line_ends(mux, client):
    pane = at_prompt(client.new("main", BASH[1:]).pane)
    pane.send("muxctl state blocked 'May I?'; echo asked$((1 + 1)); read", enter=True)
    pane.wait("asked2", timeout=TIMEOUT)
    processes.await_rest([killing.status(mux)["pid"]], 0.3)
    assert (pane.state().state, pane.state().message) == ("blocked", "May I?")
    pane.keys("Enter")
    pane.wait_state("idle", timeout=TIMEOUT)


def test_state_and_wait_from_the_command_line(mux):
    mux.new("main", "cat")
    mux.run("state", "Blocked", "a\x1b[2Jb\n" + "c" * 9000, "--progress", 7, "--target", "main")
    found = mux.json("wait", "main", "--state", "done", "--state", "blocked")
    assert found["program_message"].startswith("a\\x1b[2Jb ccc")
    assert (len(found["program_message"]), found["program_progress"]) == (500, 7)
    assert mux.run("wait", "--state", "done", "--timeout", 0, check=False).returncode == 124
    mux.run("split", "main")
    assert "--target" in mux.run("state", "done", check=False).stderr
    for words in (["state", "asleep"], ["wait", "--state", "done,asleep"]):
        assert "one of blocked, error" in mux.run(*words, check=False).stderr


@pytest.mark.own_server
def test_states_and_a_jobs_clock_survive_an_upgrade_and_a_crash(mux, client):
    mux.configure("done_after = 1")
    session = client.new("main", BASH)
    job, failed = at_prompt(session.pane), session.new_window(["cat"], focus=True)
    mux.attach("main")
    job.send("(muxctl state working building --progress 30; read line)", enter=True)
    job.wait_state("working", timeout=TIMEOUT)
    failed.set_state("error", "broke")

    def statuses():
        return [json.dumps(vars(pane.state())) for pane in (job, failed)]

    before = statuses()
    with ThreadPoolExecutor() as threads:
        waiter = threads.submit(session.wait_state, "done", timeout=TIMEOUT)
        client.upgrade()
        assert statuses() == before
        killing.crash(mux)
        assert statuses() == before
        job.wait_idle(1)
        job.keys("Enter")
        assert waiter.result().pane == job.id
    assert failed.state().state == "error"


def test_a_bell_from_work_that_nobody_has_just_typed_at_needs_the_user(mux, client):
    puppet = Puppet(mux)
    pane = client.new("own", puppet.argv).pane
    puppet.print("\a")
    expect_state(pane, "blocked", "rang the bell")
    pane.send("x")
    expect_state(pane, "idle")
    shell = start_shell(mux, client, "bash")
    shell.send(r"printf '\a'; read", enter=True)
    expect_state(shell, "blocked", "rang the bell")
    shell.ask("", PROMPT, timeout=TIMEOUT)
    typed(shell, r"printf '\a'")
    expect_state(shell, "done")
    typed(shell, "true")
    shell.wait("name", after=shell.send("no-such-\tname"), timeout=TIMEOUT)
    assert shell.state().state == "idle"


def test_a_visit_just_after_a_bell_counts_as_seeing_it(mux, client):
    visited, unvisited = Puppet(mux), Puppet(mux)
    first, second = (client.new(n, p.argv).pane for n, p in (("a", visited), ("b", unvisited)))
    mux.attach()
    events = client.events()
    visited.print("\a")
    next(event for event in events if event["event"] == "bell")
    client.call("switch", target="a")
    unvisited.print("\a")  # it is looked at after the first
    expect_state(second, "blocked", "rang the bell")
    assert first.state().state == "idle"


@pytest.mark.parametrize("ending", [" ", "\\n"])
def test_a_question_that_prompt_patterns_describes_is_blocked_until_answered(mux, client, ending):
    with pytest.raises(UsageError, match="bad pattern"):
        client.set("prompt_patterns", "[y/N")
    client.set("prompt_patterns", r"\[y/N\]")
    pane = start_shell(mux, client, "bash")
    pane.send(f"sh -c 'printf \"Go on? [y/N]{ending}\"; read a; read b'", enter=True)
    expect_state(pane, "blocked", "Go on? [y/N]")
    pane.send("y" * (ending == " "), enter=True)
    expect_state(pane, "working")


def test_an_agent_and_its_hook_notify_once_and_a_reset_clears_the_state(mux, client):
    puppet = Puppet(mux)
    pane, events = client.new("agent", puppet.argv).pane, client.events()
    puppet.print(claim("blocked", "Allow Bash?"))
    expect_state(pane, "blocked")
    pane.set_state("blocked", "Claude needs permission")
    pane.set_state("done", "Claude has answered")
    puppet.print(claim("done") + "shown")
    pane.wait("shown", timeout=TIMEOUT)
    puppet.print("\x1bc")
    expect_state(pane, "idle")
    client.notify("the end")
    kinds = (each["kind"] for each in events if each["event"] == "notification")
    assert list(iter(kinds.__next__, "command")) == ["blocked", "done"]
