"""`send --wait` and `capture --after` give only what is new."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROMPT, wait_for
from harness.shells import start_shell
from harness.waiting import TIMEOUT

from muxctl import Refused, TimedOut

pytestmark = pytest.mark.any_server


@pytest.fixture
def repl(client):
    pane = client.new("repl", [sys.executable, "-q"], size=(30, 6)).pane
    pane.wait(">>> ", timeout=TIMEOUT)
    return pane


def test_a_step_in_a_repl_is_one_call(mux, repl):
    assert mux.run("send", "repl", "6 * 7", "--enter", "--wait", ">>> $").stdout == "42\n>>> \n"
    line = "import time; time.sleep(0.2); print('>' * 40, 'the prompt is >>>'[:3])"
    assert repl.ask(line, "^>>> ", timeout=TIMEOUT) == ">" * 40 + " the\n>>> "
    many = repl.ask("print(*range(5000), sep='\\n')", ">>> ", timeout=TIMEOUT)
    assert many == "".join(f"{number}\n" for number in range(5000)) + ">>> "
    assert "KeyboardInterrupt" in mux.run("keys", "repl", "C-c", "--wait", ">>> ").stdout
    assert mux.run("send", "repl", "--wait", ">>> ", input="1 + 1\n").stdout == "2\n>>> \n"


@pytest.mark.parametrize("kind", ["sh", "bash", "zsh", "fish"])
def test_the_echo_does_not_count(mux, client, kind):
    pane = start_shell(mux, client, kind, size=(30, 6))
    answer = pane.ask("sleep 0.2; echo done, and long enough to wrap", "done.*\n", timeout=TIMEOUT)
    assert answer.startswith("done, and long enough to wrap\n")


@pytest.mark.parametrize(("flags", "enter"), [("-sn1", False), ("-s", True)])
def test_an_answer_is_whole_if_the_input_is_not_echoed(mux, client, flags, enter):
    pane = start_shell(mux, client, "bash")
    pane.ask(f"read {flags} -p sure: x; echo not found; echo next", "^sure:", timeout=TIMEOUT)
    assert pane.ask("n", PROMPT, enter=enter, timeout=TIMEOUT) == f"not found\nnext\n{PROMPT} "


def test_a_bad_pattern_types_nothing_and_a_time_out_shows_the_screen(mux, repl):
    for words in (["--wait", "("], ["--timeout", 1]):
        assert mux.run("send", "repl", "typed", *words, check=False).returncode == 2
    with pytest.raises(TimedOut) as failure:
        repl.ask("1", "never", timeout=0.2)
    assert failure.value.detail.startswith(">>> 1")
    with pytest.raises(Refused, match="ended without printing"):
        repl.ask("exit()", "never", timeout=TIMEOUT)


def test_capture_after_a_mark_is_as_the_screen_showed_it(mux, repl):
    repl.ask("'earlier'", ">>> ", timeout=TIMEOUT)
    mark = repl.send("print('1%\\r99%')", enter=True)
    repl.wait("^99%\n>>> ", after=mark, timeout=TIMEOUT)
    repl.resize((11, 4))
    assert mux.run("capture", "repl", "--after", mark).stdout == "print('1%\\r99%')\n99%\n>>> "
    assert "is no mark" in mux.run("capture", "repl", "--after", 10**9, check=False).stderr


@pytest.mark.own_server
def test_a_wait_for_an_answer_outlasts_an_upgrade_and_types_once(mux, client):
    pane = start_shell(mux, client, "sh")
    line = "echo x >>ran; echo one; until [ -e go ]; do sleep 0.02; done; echo two"
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(pane.ask, line, PROMPT, timeout=TIMEOUT)
        wait_for(lambda: mux.written("ran"), "the line to run")
        client.upgrade()
        (mux.home / "go").touch()
        assert (answer.result(), mux.written("ran")) == (f"one\ntwo\n{PROMPT} ", "x\n")


def test_a_wait_can_be_for_any_session(mux, client):
    client.new("a", ["cat"])
    other = client.new("b", ["cat"]).pane
    other.send("it is here", enter=True)
    other.set_state("blocked")
    assert mux.json("wait", "--any", "--text", "is (here)")["pane"] == other.id
    assert mux.json("wait", "--any", "--state", "blocked")["pane"] == other.id
    assert (
        mux.run("wait", "--any", "--text", "never", "--timeout", 0, check=False).returncode == 124
    )
