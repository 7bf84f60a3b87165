"""A program's query gets one answer, from the server. A terminal's answer is never a key."""

import re
import time
from itertools import pairwise

import pytest
from harness import Puppet, wait_for

pytestmark = pytest.mark.any_server

QUERIES = [b"\x1b[6n", b"\x1b[c", b"\x1b]11;?\x07", b"\x1b[>c", b"\x1b[?2004$p", b"\x1b[5n"]
ANSWERS = (
    rb"\x1b\[3;7R\x1b\[\?[\d;]+c\x1b]11;rgb:[\da-f/]+(\x07|\x1b\\)"
    rb"\x1b\[>[\d;]+c\x1b\[\?2004;2\$y\x1b\[0n"
)
FOREGROUND, BACKGROUND = b"\x1b]10;rgb:1111/2222/3333", b"\x1b]11;rgb:fafa/f0f0/e6e6"
ATTRIBUTES = b"\x1b[?62;22c"


def modern(terminator):
    """The answers of a terminal that knows its colours and the kitty keyboard."""
    colours = {b"\x1b]10;?": FOREGROUND + terminator, b"\x1b]11;?": BACKGROUND + terminator}
    return colours | {b"\x1b[?u": b"\x1b[?0u", b"\x1b[c": ATTRIBUTES}


@pytest.mark.parametrize("clients", [0, 1, 2])
def test_each_query_gets_one_answer_in_order(mux, clients):
    program = Puppet(mux).start()
    program.print("ready")
    terminals = [mux.attach(cols=80 + number) for number in range(clients)]
    for terminal in terminals:
        terminal.expect("ready")
    starts = [len(terminal.raw) for terminal in terminals]
    program.print(b"\x1b[3;7H" + b"".join(QUERIES) + b"asked")
    wait_for(lambda: program.received.endswith(b"\x1b[0n"), lambda: program.received)
    for terminal, start in zip(terminals, starts, strict=True):
        terminal.expect("asked")
        assert [query for query in QUERIES if query in terminal.raw[start:]] == []
        terminal.type("!")  # it would follow any answer from this terminal
    wait_for(lambda: program.received.count(b"!") == clients)
    assert re.fullmatch(ANSWERS + b"!" * clients, program.received)


def test_old_queries_bells_and_clipboard_writes_are_not_replayed(mux):
    program = Puppet(mux).start()
    program.print(b"\x07\x1b]52;c;aGk=\x1b\\" + b"".join(QUERIES) + b"asked")
    wait_for(lambda: program.received.endswith(b"\x1b[0n"))
    answered = program.received
    terminal = mux.attach(answers=modern(b"\x07") | {b"\x1b[6n": b"\x1b[1;1R"})
    terminal.expect("asked")
    terminal.type("!")
    program.expect(answered + b"!")
    assert b"\x1b]52" not in terminal.raw
    assert b"\x07" not in re.sub(rb"\x1b][^\x07\x1b]*\x07", b"", terminal.raw)


@pytest.mark.parametrize("terminator", [b"\x07", b"\x1b\\", b"\x9c"], ids=["BEL", "ST", "C1"])
def test_answers_about_colours_follow_the_terminal(mux, terminator):
    program = Puppet(mux).start()
    terminal = mux.attach(answers=modern(terminator))
    terminal.expect_raw(b"\x1b[c")
    terminal.type("!")
    program.expect(b"!")
    program.print(b"\x1b]10;?\x07\x1b]11;?\x07\x1b[?u")
    program.expect(b"!" + FOREGROUND + b"\x07" + BACKGROUND + b"\x07\x1b[?0u")


def test_the_kitty_keyboard_is_not_offered_on_a_terminal_without_it(mux):
    program = Puppet(mux).start()
    terminal = mux.attach()
    terminal.expect_raw(b"\x1b[c")
    terminal.type("!")
    program.expect(b"!")
    program.print(b"\x1b[?u\x1b[5n")
    program.expect(b"!\x1b[0n")


@pytest.mark.parametrize("step", [1000, 7, 1])
def test_late_and_split_answers_to_probes_are_not_keys(mux, step):
    """Output makes a round trip between the pieces, so that each is a read of its own."""
    program = Puppet(mux).start()
    terminal = mux.attach(answers={})
    terminal.type("a")
    program.expect(b"a")
    answers = b"".join(modern(b"\x1b\\").values())
    # A first ESC that is left alone is the Escape key.
    for start, stop in pairwise([0, *range(max(step, 2), len(answers) + step, step)]):
        terminal.type(answers[start:stop])
        program.print(f"\r<{start}>")
        terminal.expect_raw(b"<%d>" % start)
    terminal.type("b")
    program.expect(b"ab")


def test_an_answer_that_pauses_halfway_is_not_keys(mux):
    program = Puppet(mux).start()
    terminal = mux.attach(answers={})
    terminal.expect_raw(b"\x1b[c")
    for part in (BACKGROUND[:2], BACKGROUND[2:12], BACKGROUND[12:] + b"\x07" + ATTRIBUTES[:4]):
        terminal.type(part)
        time.sleep(0.06)  # the pause is the input under test: longer than an Escape is kept
    terminal.type(ATTRIBUTES[4:] + b"!")
    program.expect(b"!")


def test_answers_to_probes_do_not_reach_the_shell_after_a_quick_exit(mux):
    script = 'muxctl attach -- echo over; echo left; read line; echo "[$line]"'
    terminal = mux.terminal("sh", "-c", script, answers={})
    terminal.expect_line("over")
    if b"\x1b[c" in terminal.raw:
        terminal.type(ATTRIBUTES)
    terminal.expect_line("left")
    terminal.enter("typed")
    terminal.expect_line("[typed]")
