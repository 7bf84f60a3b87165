"""A kept run outlives its time-out, and is taken up again by its id."""

import re

import pytest
from harness import MUXCTL, killing, wait_for
from harness.states import at_prompt
from harness.waiting import TIMEOUT

from muxctl import NotFound, Refused
from muxd.features.scripting.kept_runs import MAX_OUTPUT

pytestmark = pytest.mark.any_server


def test_a_time_out_leaves_it_running_and_says_how_to_get_the_rest(mux):
    mux.new("main")
    line = "echo one; head -n1 >/dev/null; echo two; (exit 3)"
    left = mux.run("run", "main", "--keep", "--timeout", 0, "-c", line, check=False)
    assert left.returncode == 124
    mux.expect("main", "\none")
    assert "busy with 'head'" in mux.run("run", "main", "--", "true", check=False).stderr
    mux.run("keys", "main", "Enter")
    words = re.search("'(wait .*)'", left.stderr)[1].split()
    rest = mux.run(*words, check=False)
    assert (rest.returncode, left.stdout + rest.stdout) == (3, "one\n\ntwo\n")
    assert mux.run(*words[:3], check=False).stdout == "one\n\ntwo\n"


def test_a_caller_that_goes_interrupts_it_and_a_kill_is_reported(mux, client):
    pane = at_prompt(client.new("main").pane)
    caller = mux.spawn([MUXCTL, "run", "main", "--keep", "--", "sleep", "600"])
    wait_for(lambda: pane.info()["command"] == "sleep", "the command")
    caller.kill()
    assert pane.start("true", timeout=TIMEOUT).status == 0
    run = pane.start("sleep 600")
    pane.kill()
    with pytest.raises(Refused, match="was killed"):
        client.wait_run(run.id)


def test_only_the_latest_output_is_kept(client):
    pane, notices = client.new("main").pane, []
    run = pane.start(f"head -c {MAX_OUTPUT + 5} /dev/zero | tr '\\0' x", timeout=60, on_output=len)
    client.on_notice = notices.append
    assert len(client.wait_run(run.id).output) == MAX_OUTPUT
    assert notices == ["skipped 5 bytes that are no longer kept"]


@pytest.mark.own_server
def test_it_survives_an_upgrade_and_a_crash_is_reported(mux, client):
    pane = client.new("main").pane
    over = pane.start("echo early", timeout=TIMEOUT)
    run = pane.start("seq 3; head -n1 >/dev/null; seq 4 6")
    pane.wait("^3$", timeout=TIMEOUT)
    client.upgrade()
    pane.keys("C-d")
    done = client.wait_run(run.id, timeout=TIMEOUT)
    assert (done.status, done.output.split()) == (0, list("123456"))
    assert client.wait_run(over.id).output == "early\n"
    assert pane.run("echo next", timeout=TIMEOUT).output == "next\n"
    killing.crash(mux)
    with pytest.raises(NotFound, match="crash"):
        client.wait_run(run.id)
