"""The key for the next pane that needs the user, and replies from the overview."""

import pytest
from harness import Puppet, wait_for

pytestmark = pytest.mark.any_server


def test_the_key_goes_round_by_urgency_and_says_when_there_is_nowhere_to_go(mux):
    mux.new("main", "cat")
    done, asks = Puppet(mux).start("done"), Puppet(mux).start("asks")
    terminal = mux.attach("main")
    terminal.type("\x02A")
    terminal.expect("no pane needs you")
    mux.run("state", "done", "-t", "done")
    mux.run("state", "blocked", "-t", "asks")
    terminal.type("\x02Aa\x02Ab\x02Ac\x02A")
    terminal.expect("no other pane needs you")
    asks.expect(b"ac")
    done.expect(b"b")


def test_a_password_is_typed_as_stars_and_reaches_its_prompt(mux):
    mux.new("main", "cat")
    mux.new("asks", *mux.python("import getpass; print(getpass.getpass()[::-1]); input()"))
    mux.run("wait", "asks", "--state", "blocked")
    terminal = mux.attach("main")
    terminal.type("\x02a\x12hunter2")
    terminal.expect("reply to asks:0.0: *******")
    terminal.type("\r")
    mux.expect("asks", "2retnuh")
    assert b"hunter" not in terminal.raw
    assert "hunter" not in mux.read("messages") + mux.log


def test_a_reply_is_not_sent_once_the_question_has_changed(mux):
    mux.new("main", "cat")
    asks = Puppet(mux).start("asks")
    mux.run("state", "blocked", "Read the file?", "-t", "asks")
    terminal = mux.attach("main")
    terminal.type("\x02a\x12yes")
    terminal.expect("reply to asks:0.0: yes")
    mux.run("state", "blocked", "Delete the file?", "-t", "asks")
    terminal.expect("it has moved on")
    terminal.type("\r\x03\x12no\r")
    wait_for(lambda: asks.received, "the reply")
    asks.expect(b"no\r")


def test_a_late_answer_is_refused_though_the_next_prompt_has_the_same_words(mux):
    mux.new("asks", "bash", "-c", "read -s; echo; read -s; echo got $REPLY; cat")

    def question():
        return mux.json("panes")[0]["question"]

    first = wait_for(question, "the first prompt")
    mux.run("send", "asks", "one", "--enter", "--question", first)
    second = wait_for(lambda: "\n" in mux.run("tail", "asks").stdout and question(), "the second")
    late = mux.run("send", "asks", "late", "--enter", "--question", first, check=False)
    assert late.returncode == 1 and "nothing was sent" in late.stderr
    mux.run("send", "asks", "two", "--enter", "--question", second)
    mux.expect("asks", "got two")
