"""`tail` and `events`: streams that say what they skip, and end with their readers."""

import json
import re
import signal
from contextlib import closing
from subprocess import PIPE

import pytest
from harness import MUXCTL, wait_until_equal
from harness.waiting import TIMEOUT


def until(events, name):
    """The next event of this kind, without its name and time."""
    event = next(event for event in events if event["event"] == name)
    assert isinstance(event.pop("time"), float)
    del event["event"]
    return event


def test_tail_gives_the_bytes_or_plain_text(mux, pane, puppet):
    output = b"\x1b]2;title\a\x1b[31mred\x1b[m \xc3\xa9\r\n\ttwo\r\nend"
    puppet.print(output)
    pane.wait("end", timeout=TIMEOUT)
    assert mux.run("tail", "main", input=b"").stdout == output
    assert mux.run("tail", "main", "--plain", input=b"").stdout == "red é\n\ttwo\nend".encode()


def test_following_goes_on_to_the_last_byte(mux, client):
    with client.new(
        "job", ["sh", "-c", "echo first; read x; seq 20000; printf end; exit 3"]
    ) as job:
        tail = mux.spawn([MUXCTL, "tail", "job", "-f", "--plain"], stdout=PIPE, stderr=PIPE)
        assert tail.stdout.readline() == b"first\n"
        job.keys("Enter")
        rest = "".join(f"\n{number}" for number in range(1, 20001)) + "\nend"
        assert tail.communicate(timeout=TIMEOUT) == (rest.encode(), b"")
        assert tail.returncode == 0
        assert b"".join(job.tail(follow=True, plain=True)).decode() == f"first\n{rest}"


def test_plain_text_does_not_depend_on_how_output_is_cut(pane, puppet):
    followed = b""
    with closing(pane.tail(follow=True, plain=True)) as chunks:
        for piece in ("10%\r", "20%\r", "\ndone\r\n"):
            puppet.print(piece)
            followed += next(chunks)
    assert followed == b"".join(pane.tail(plain=True)) == b"10%\r20%\ndone\n"


def test_a_stalled_reader_is_told_its_gap_and_slows_nothing(mux, client):
    with client.new("job", ["sh", "-c", "stty -echo; echo go; read x; seq 500000"]) as job:
        tail = mux.spawn([MUXCTL, "tail", "job", "-f"], stdout=PIPE, stderr=PIPE)
        assert tail.stdout.readline() == b"go\r\n"
        job.keys("Enter")
        assert job.wait_exit(timeout=TIMEOUT) == 0
        output, notices = tail.communicate(timeout=TIMEOUT)
    skipped = sum(map(int, re.findall(rb"skipped (\d+) bytes", notices)))
    assert skipped > 0 and output.endswith(b"\n500000\r\n")
    assert len(output) + skipped == sum(len(str(number)) + 2 for number in range(1, 500001))


@pytest.mark.parametrize(
    ("program", "command"),
    [("yes", "tail job -f"), ("echo one; cat", "tail job -f"), ("cat", "events")],
    ids=["a busy pane", "a quiet pane", "events"],
)
def test_a_pipe_into_head_ends_quietly(mux, client, program, command):
    with client.new("job", ["sh", "-c", program]):
        shell = mux.spawn(["sh", "-c", f"muxctl {command} | head -1"], stdout=PIPE, stderr=PIPE)
        output, errors = shell.communicate(timeout=TIMEOUT)
        assert output.count(b"\n") == 1
        assert not re.sub(rb"muxctl: skipped .*\n", b"", errors)
        wait_until_equal(lambda: client.status()["connections"], 1)


def test_events_tell_a_session_from_start_to_end(mux, client, puppet):
    process = mux.spawn([MUXCTL, "events"], stdout=PIPE, stderr=PIPE)
    events = map(json.loads, process.stdout)
    until(events, "subscribed")
    session = client.new("work", puppet.argv)
    where = {"session": "work", "pane": session.pane.id}
    assert until(events, "session_created") == {"session": "work"}
    assert until(events, "pane_created") == where | {"window": 0}
    puppet.print('\x1b]2;a "title" \u2028é\a')
    assert until(events, "title") == where | {"title": 'a "title" \u2028é'}
    puppet.print("\a")
    assert until(events, "bell") == where

    terminal = mux.attach("work")
    attached = until(events, "client_attached")
    assert attached["session"] == "work"
    terminal.resize(70, 20)
    assert until(events, "resize") == where | {"cols": 70, "rows": 20}
    terminal.hang_up()
    assert until(events, "client_detached") == attached

    brief = where | {"pane": session.split(["sh", "-c", "exit 5"]).id}
    assert until(events, "pane_exited") == brief | {"status": 5}
    assert until(events, "pane_closed") == brief
    session.rename("play")
    assert until(events, "session_renamed") == {"session": "play", "old": "work"}
    session.kill()
    assert until(events, "session_closed") == {"session": "play"}
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=TIMEOUT)[1] == b""


def test_a_programs_notifications_are_events_and_are_not_repeated_by_a_restart(mux, pane, puppet):
    process = mux.spawn([MUXCTL, "events"], stdout=PIPE, stderr=PIPE)
    events, where = map(json.loads, process.stdout), {"session": "main", "pane": pane.id}
    mux.run("set", "away_after", "0")
    where |= {"kind": "program", "attached": False, "away": False}
    until(events, "subscribed")
    puppet.print("\x1b]9;4;1;50\a\x1b]9;one\a\x1b]99;d=0;two\a\x1b]99;p=body;é\a")
    assert until(events, "notification") == where | {"title": "", "body": "one"}
    assert until(events, "notification") == where | {"title": "two", "body": "é"}
    mux.run("upgrade")
    puppet.print("\x1b]777;notify;three;done\x1b\\")
    assert until(events, "notification") == where | {"title": "three", "body": "done"}


def test_a_stalled_reader_of_events_is_told_how_many_it_missed(client):
    with client.new("busy", ["cat"]) as session:
        events, count, seen = client.events(), 6000, []
        for number in range(count):
            session.rename(f"{number:x>128}")
        for event in events:
            seen.append(event)
            if event.get("session") == session.name:
                break
    missed = sum(event["missed"] for event in seen if event["event"] == "gap")
    assert missed > 0
    assert missed + sum(event["event"] == "session_renamed" for event in seen) == count
