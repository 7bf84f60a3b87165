"""`search`, and the two lists that keys open."""

import pytest
from harness import PROMPT, wait_for, wait_until_equal
from harness.desk import expect_gone, press
from harness.shells import start_shell, started, typed
from harness.waiting import TIMEOUT

from muxctl import LimitExceeded, UsageError

pytestmark = pytest.mark.any_server


def texts(rows):
    return [row["text"] for row in rows]


def test_every_history_is_searched_with_its_lines_joined_and_the_newest_first(mux, client):
    first = start_shell(mux, client, "bash", name="a", size=(40, 5))
    second = start_shell(mux, client, "zsh", name="b", size=(40, 5))
    wrapped = "日" * 19 + " an ERROR that wraps"
    (mux.home / "old").write_text(
        f"{wrapped}\n" + "filler that is long enough to wrap round this pane\n" * 4000
    )
    old = typed(first, "cat old")
    middle = typed(second, "echo ERR''OR two")
    new = typed(first, "echo ERR''OR three; seq 9")
    first.ask("less old", "ERROR", timeout=TIMEOUT)
    rows = client.search("ERROR")
    assert texts(rows) == [wrapped, "ERROR three", "ERROR two", wrapped]
    assert [row["command_id"] for row in rows[1:]] == [new["id"], middle["id"], old["id"]]
    assert [row["session"] for row in rows] == ["a", "a", "b", "a"]
    first.ask("q", PROMPT, enter=False, timeout=TIMEOUT)
    for row in first.search("ERROR"):
        assert first.capture(start=row["line"], end=row["line"] + 1, join=True).startswith(
            row["text"] + "\n"
        )
    assert texts(client.search("error t.o$", ignore_case=True)) == ["ERROR two"]
    assert texts(client.search("ERR''OR t", fixed=True, limit=1)) == [
        f"{PROMPT} echo ERR''OR three; seq 9"
    ]
    assert client.search(r"three\s+1") == ()
    assert mux.run("search", "ERROR two").stdout.split() == ["b", second.id, "1", "ERROR", "two"]
    assert client.search("ERROR two", all=True) == (rows[2] | {"host": None},)


def test_a_bad_pattern_is_refused_a_slow_one_stopped_and_a_long_answer_cut(mux, client):
    script = "seq 9000; printf %060d! 0; echo; printf %09000d 0; echo found; cat"
    for name in "ab":
        client.new(name, ["sh", "-c", script]).wait("found", timeout=TIMEOUT)
    with pytest.raises(UsageError, match="missing \\)"):
        client.search("a(")
    with pytest.raises(LimitExceeded, match="backtracks"):
        client.search("(0|00)+$")
    (text, _) = texts(client.search("found"))
    assert text.startswith("…000") and text.endswith("0found") and len(text) == 2001
    done = mux.run("search", r"^\d+$")
    assert (len(done.stdout.splitlines()), "only the newest" in done.stderr) == (10_000, True)


@pytest.fixture
def desk(mux, client):
    """A client in the session `here`, and a pane in another."""
    there = start_shell(mux, client, "bash", name="there")
    here = start_shell(mux, client, "bash", name="here")
    terminal = mux.attach("here")
    terminal.expect(PROMPT)
    return terminal, here, there


def under_cursor(terminal):
    x, y = terminal.cursor
    return terminal.lines[y][x:]


def test_a_key_searches_as_you_type_and_enter_goes_to_the_line(client, desk):
    terminal, _, there = desk
    typed(there, "seq -f 'row %g f(x' 500")
    press(terminal, "/ROW")
    terminal.expect("nothing matches")
    terminal.type("\x15f(y")
    terminal.expect("missing )")
    terminal.type("\x15w 12. f")
    terminal.expect("10 found")
    terminal.type("\x1b[B\r")
    wait_until_equal(lambda: under_cursor(terminal), "w 128 f(x")
    assert client.clients()[0]["session"] == "there"
    terminal.type("q")
    press(terminal, "/ 77 f(\r")  # all at once, so that Enter comes before the answer
    wait_until_equal(lambda: under_cursor(terminal), " 77 f(x")


def test_a_key_lists_commands_to_see_copy_pipe_or_run_again(mux, client, desk):
    terminal, here, there = desk
    typed(there, "seq 100 300; echo x >>ran; false")
    typed(here, "echo own output")
    press(terminal, "h")
    terminal.expect_line("own output")
    assert "seq" not in terminal.text
    terminal.type("\tseq")
    terminal.expect_line("300")
    assert terminal.lines[0].split()[:2] == ["✗", "1"]
    terminal.type("\x19")
    wait_until_equal(
        lambda: len(client.buffers()) and client.buffer().split()[::200], [b"100", b"300"]
    )
    press(terminal, "Hseq\x0fwc -l\r")
    terminal.expect("201")
    press(terminal, "Hseq\r")
    wait_until_equal(lambda: under_cursor(terminal), "100")
    terminal.type("q")
    press(terminal, "Hseq\x12")
    wait_until_equal(lambda: mux.written("ran"), "x\nx\n")


@pytest.mark.own_server
def test_both_lists_stay_open_through_an_upgrade(client, desk):
    terminal, _, there = desk
    typed(there, "echo needle-$((6 * 7))")
    for keys, more in (("/needle-", "42"), ("Hneed", "le")):
        press(terminal, keys)
        terminal.expect("needle-42")
        client.upgrade()
        terminal.type(f"{more}\r")
        wait_until_equal(lambda: under_cursor(terminal), "needle-42")
        terminal.type("q")


def test_copy_mode_shows_where_the_output_starts_that_came_while_you_were_away(client, desk):
    terminal, here, _ = desk
    started(here, "echo seen; read; seq 1000 1100")
    terminal.expect_line("seen")
    press(terminal, ")")
    wait_for(lambda: client.clients()[0]["session"] == "there", "the switch")
    here.ask("", PROMPT, timeout=TIMEOUT)
    press(terminal, "(", "[")
    terminal.expect("rows are unread: u goes to the first")
    terminal.type("u")
    wait_until_equal(
        lambda: [line.split()[:3] for line in terminal.lines[1:3]], [["↓", "unread"], ["1000"]]
    )
    terminal.type("qx")
    terminal.expect(f"{PROMPT} x")
    press(terminal, "[")
    terminal.expect("q leave")
    expect_gone(terminal, "unread")
