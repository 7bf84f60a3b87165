"""`wait`: for text, for quiet and for the exit."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MUXCTL, processes, wait_for, wait_until_equal
from harness.waiting import TIMEOUT

from muxctl import Client, LimitExceeded, Refused, TimedOut
from muxd.base.pattern import Pattern
from muxproto.wire.errors import UsageError

CLEAR = "\x1b[H\x1b[2J"


def show(pane, puppet, text):
    """Print it, and return once the server has read it."""
    before = b"".join(pane.tail())
    puppet.print(text)
    wait_until_equal(lambda: b"".join(pane.tail()), before + text.encode())


def test_what_is_on_the_screen_matches_and_history_does_not(mux, pane, puppet):
    wrapped = "w" * 35 + "-across-the-edge"
    show(pane, puppet, "gone" + "\r\n" * 6 + f"port \x1b[1m80\x1b[m80\r\n{wrapped}\r\n日本 é\r\n$ ")
    for pattern in ("^port 8080$", wrapped, "日本 é", r"é\n\$", r"^\$ $", r"^\$$", "(?i)PORT"):
        pane.wait(pattern, timeout=0)
    found = mux.run("wait", "main", "--text", r"port (\d+)(x)?", "--json").stdout
    assert json.loads(found) == {"text": "port 8080", "groups": ["8080", None]}
    with pytest.raises(TimedOut):
        pane.wait("gone", timeout=0.02)


def test_text_that_never_stays_on_the_screen_matches(pane, puppet):
    scrolled = "ne\x1b[31med\x1b]8;;http://a.test\x1b\\le\x1b]8;;\x1b\\\x1b[m" + "\r\n" * 9
    with ThreadPoolExecutor() as pool:
        for output in (scrolled, f"needle{CLEAR}", "needle\r\x1b[K"):
            waiting = pool.submit(pane.wait, "^needle$", timeout=TIMEOUT)
            # Nothing shows when the wait has begun, so the text comes until it is seen.
            wait_for(lambda: puppet.print(output) or waiting.done())  # noqa: B023
            assert waiting.result().text == "needle"


def test_text_that_comes_a_byte_at_a_time_matches(client, pane, puppet):
    mark = pane.send("")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(pane.wait, r"^é日x\nnext", after=mark, timeout=TIMEOUT)
        for byte in "é\x1b[38;5;9m日\x1b[mx\r\nnext".encode():
            count = client.status()["bytes_out"]
            puppet.print(bytes([byte]))
            wait_until_equal(lambda: client.status()["bytes_out"], count + 1)
        assert waiting.result().text == "é日x\nnext"


def test_one_line_in_a_flood_larger_than_the_ring_matches(client):
    with client.new("flood", ["sh", "-c", "while :; do seq 300000; done"]) as session:
        assert session.wait(r"^123456\n(\d+)\n", timeout=TIMEOUT).groups == ["123457"]


def test_a_mark_hides_older_output_and_keeps_an_answer_that_came_first(mux, pane, puppet):
    show(pane, puppet, "answer 1\r\n")
    mark = mux.run("send", "main", "?", "--mark").stdout.strip()
    with pytest.raises(TimedOut):
        pane.wait("answer", after=int(mark), timeout=0.02)
    puppet.print(f"answer 2\r\n{CLEAR}")
    wait_until_equal(lambda: pane.capture().strip(), "")
    found = mux.json("wait", "main", "--text", r"answer (\d)", "--after", mark)
    assert found["groups"] == ["2"]


@pytest.mark.parametrize(
    "drawing",
    ["go\x1b[4Gooo", "\x1b[2;1Hgo\x1b[2;4Hooo", "go\x1b[Cooo", "go o\x1b[2b", "g\bgo\bo ooo"],
    ids=["to a column", "to a place", "forwards", "repeated", "overstruck"],
)
def test_after_a_mark_text_reads_as_it_is_drawn(pane, puppet, drawing):
    mark = pane.send("")
    show(pane, puppet, drawing)
    assert "go ooo" in pane.capture()
    pane.wait("go ooo", after=mark, timeout=1)


def test_a_mark_that_the_ring_has_lost_is_an_error(pane, puppet):
    mark = pane.send("")
    puppet.print("early\r\n" + "filler line\r\n" * 100_000 + "end")
    pane.wait("end", timeout=TIMEOUT)
    with pytest.raises(LimitExceeded, match=r"\d+ bytes"):
        pane.wait("early", after=mark, timeout=TIMEOUT)


def test_a_time_out_gives_124_and_the_last_screen(mux, pane, puppet):
    show(pane, puppet, "still \x1b[31mcompiling\x1b[m")
    for condition in (["--text", "never"], ["--idle", "60"], ["--exit"]):
        done = mux.run("wait", "main", *condition, "--timeout", "0.01", check=False)
        assert (done.returncode, done.stdout) == (124, "")
        assert "timed out" in done.stderr and "still compiling" in done.stderr


def test_quiet_comes_only_when_output_stops(client):
    with client.new("chatty", ["sh", "-c", "trap 'echo over; exec cat' INT; yes"]) as session:
        session.wait("y", timeout=TIMEOUT)
        with pytest.raises(TimedOut):
            session.wait_idle(0.4, timeout=0.5)
        session.keys("C-c")
        session.wait("over", timeout=TIMEOUT)
        session.wait_idle(0.05, timeout=TIMEOUT)


def test_the_exit_gives_its_status_and_ends_a_wait_for_text(mux, client):
    for script, status in (("exit 7", 7), ("kill -TERM $$", 143)):
        with client.new("job", ["sh", "-c", f"read x; echo last words; {script}"]) as session:
            waiting = mux.spawn([MUXCTL, "wait", "job", "--exit"])
            session.keys("Enter")
            with pytest.raises(Refused, match="never") as refusal:
                session.wait("never", timeout=TIMEOUT)
            assert "last words" in refusal.value.detail
            assert waiting.wait(TIMEOUT) == session.wait_exit() == status
            session.wait("last words", timeout=0)


def test_killing_the_pane_ends_its_waits(pane):
    with ThreadPoolExecutor() as pool, Client(pane.client.socket) as other:
        waiting = pool.submit(other.pane("main").wait, "never", timeout=TIMEOUT)
        with pytest.raises(TimedOut):
            pane.wait("never", timeout=0.05)
        pane.kill()
        assert pane.id in str(waiting.exception())
        assert not isinstance(waiting.exception(), TimedOut)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["idle", "--text", "a(b"], "a(b"),
        (["idle", "--text", "a{99999999999}"], "a{99999999999}"),
        (["idle", "--text", "(?au)x"], "(?au)x"),
        (["idle", "--text", "(?a)(?u)x"], "(?a)(?u)x"),
        (["idle", "--text", b"caf\xe9("], "caf"),
        (["idle", "--text", "x", "--after", "99999"], "99999"),
        (["idle", "--idle", "-1"], "-1"),
        (["idle", "--exit", "--timeout", "nan"], "nan"),
        (["idle", "--exit", "--text", "x"], "--exit"),
        (["idle"], "--text"),
        (["nowhere", "--exit"], "nowhere"),
    ],
)
def test_bad_input_is_named_in_one_line(mux, words, named):
    done = mux.run("wait", *words, check=False)
    assert done.returncode == (1 if named == "nowhere" else 2), done.stderr
    assert named in done.stderr and done.stderr.count("\n") == 1


def test_endless_backtracking_is_refused_and_the_server_goes_on(client, pane, puppet):
    server, mark = client.status()["pid"], pane.send("")
    show(pane, puppet, "a" * 38 + "!")
    for after in (None, mark):
        with pytest.raises(LimitExceeded, match=r"\(a\|aa\)\+\$"):
            pane.wait("(a|aa)+$", after=after, timeout=TIMEOUT)
    assert pane.wait("a!", timeout=0).text == "a!"
    assert client.status()["pid"] == server


def test_an_everyday_pattern_survives_a_long_line(pane, puppet):
    mark = pane.send("")
    puppet.print('{"key": "value"}, ' * 3000 + "\r\nserver ready\r\n")
    assert pane.wait(".*ready", after=mark, timeout=TIMEOUT).text == "server ready"


def test_waits_do_not_poll_and_go_with_their_callers(mux, client, pane):
    server = client.status()["pid"]
    wait_until_equal(lambda: client.status()["connections"], 1)
    conditions = (["--text", "never"], ["--idle", "600"], ["--exit"])
    callers = [mux.spawn([MUXCTL, "wait", "main", *words]) for words in conditions]
    wait_until_equal(lambda: client.status()["connections"], 4)

    def sleeps_undisturbed():
        before = processes.context_switches(server)
        with pytest.raises(subprocess.TimeoutExpired):
            callers[0].wait(0.3)
        return processes.context_switches(server) == before

    wait_for(sleeps_undisturbed)
    for caller in callers:
        caller.kill()
    wait_until_equal(lambda: client.status()["connections"], 1)


@pytest.mark.parametrize(
    "pattern", [r".*\.$", r"\.\Z", r"\.(?![. ])", r"^\.", r"(?<![.=])\.", r"^ ?FAILED"]
)
def test_an_anchor_does_not_match_where_a_long_line_was_cut(pane, puppet, pattern):
    mark = pane.send("")
    show(pane, puppet, "=" + "." * 6000 + " FAILED\r\n")
    for after in (mark, None):
        with pytest.raises(TimedOut):
            pane.wait(pattern, after=after, timeout=0.01)
    assert pane.wait(r"\. FAILED$", after=mark, timeout=TIMEOUT).text == ". FAILED"


def test_a_compiled_pattern_keeps_its_flags(pane, puppet):
    show(pane, puppet, "Port 80")
    assert pane.wait(re.compile(r"port\ (\d+)  # which", re.I | re.X), timeout=0).groups == ["80"]


def test_waiters_that_share_a_pane_each_find_their_own_text_from_their_own_start(pane, puppet):
    with ThreadPoolExecutor(12) as pool:
        waits = []
        for number in range(12):
            puppet.print(f"<{number}:early>\r\n")
            pane.wait(f"<{number}:early>", timeout=20)
            mark = pane.send("")
            puppet.print(f"<{number}:first half")
            pattern = rf"<{number}:([a-z ]+)>"
            waits.append(pool.submit(pane.wait, pattern, after=mark, timeout=20))
            puppet.print("\r\n" + "filler line\r\n" * 2000)
        for number in range(12):
            puppet.print(f"<{number}:late>\r\n" + "filler line\r\n" * 2000)
        assert [wait.result().groups for wait in waits] == [["late"]] * 12


@pytest.mark.parametrize(
    ("source", "match"),
    [
        ("(?i)needle", "NEEDLE"),
        ("needle|pin", "pin"),
        ("needles?", "needle"),
        ("(?x) nee dle # a remark", "needle"),
        (r"(?i:NEE)dle\x21", "needle!"),
        (r"(?!other)\d+ of \d+", "1 of 2"),
    ],
)
def test_a_match_is_found_at_the_end_of_a_long_text(source, match):
    assert Pattern(source).search("filler\n" * 1000 + match)[0] == match


def test_a_carriage_return_just_before_a_wait_still_parts_two_lines(pane, puppet):
    mark = pane.send("")
    show(pane, puppet, "foo\r")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(pane.wait, r"foo(\s*)bar", after=mark, timeout=TIMEOUT)
        with pytest.raises(TimedOut):
            pane.wait("never", timeout=0.1)
        puppet.print("bar\r\n")
        assert waiting.result().groups == ["\n"]


def test_a_wait_with_no_time_looks_at_the_screen_after_much_output(pane, puppet):
    mark = pane.send("")
    show(pane, puppet, "\x1b[31m1\x1b[m\r\n" * 1000 + "DOX\bNE")
    assert pane.wait("DONE", after=mark, timeout=0)


def test_a_pattern_that_would_take_long_to_compile_is_refused():
    with pytest.raises(UsageError, match="multiply"):
        Pattern("((a{1000}){1000}){1000}")
    uuid = r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"
    assert Pattern(uuid).search("id 123e4567-e89b-12d3-a456-426614174000").start() == 3
