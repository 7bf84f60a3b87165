"""Keys show before their echo has come back over a slow link, and passwords never do."""

import random
import re

import pytest
from harness import PROMPT, Puppet, wait_for, wait_until_equal
from harness.desk import expect_gone
from harness.far import attach
from harness.passwords import Typist, prompts
from harness.shells import write_rc

from muxctl import Client
from muxproto.ui.edited_row import EMPTY, PLAIN_STYLE, EditedRow, row_in
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import CursorRow

pytestmark = pytest.mark.any_server
# Any link is slower than this.
ALWAYS = "predict_above = 0"
LEFT, RIGHT, BACKSPACE = "\x1b[D", "\x1b[C", "\x7f"


def configure(mux, text):
    mux.configure(text)
    with Client(mux.socket) as client:
        client.reload()


def marked(terminal):
    return "".join(cell.data for row in terminal.screen.cells() for cell in row if cell.underscore)


def await_prediction(far, terminal):
    """Types and erases a letter until one shows while the link is stalled."""

    def shows_early():
        before = terminal.text, terminal.cursor
        with far.network.stalled():
            terminal.type("q")
            wait_for(far.network.holds_bytes, "the key to be sent")
            try:
                is_shown = wait_for(lambda: marked(terminal), timeout=0.3)
            except AssertionError:
                is_shown = False
        wait_for(lambda: terminal.cursor != before[1] and not marked(terminal), "the echo")
        for keys, row in (("w", f"{PROMPT} qw"), (2 * BACKSPACE, PROMPT)):
            terminal.type(keys)
            wait_until_equal(lambda: far.mux.capture("main:0.0").strip(), row)
        wait_for(lambda: not far.mux.client(terminal)["lag"], "the echo to arrive")
        wait_until_equal(lambda: (terminal.text, terminal.cursor), before)
        return is_shown

    wait_for(shows_early, "a key to be predicted")


def at_bash(mux, far, near, rc="", splits=False):
    configure(mux, ALWAYS)
    write_rc(mux, "bash", rc)
    mux.new("main", "bash")
    if splits:
        mux.run("split", "main", "--right", "-d", "--", "sh", "-c", "seq -f beside%g 30; exec cat")
    terminal = attach(near, mux, "main")
    terminal.expect(PROMPT)
    return terminal


def typed_while_stalled(far, terminal, keys, guess, then=""):
    """The screen and the cursor once the guess shows. A busy machine may take several tries."""

    def screen():
        await_prediction(far, terminal)
        with far.network.stalled():
            terminal.type(keys)
            try:
                wait_for(lambda: guess in terminal.text, timeout=1)
                seen = terminal.text, terminal.cursor, marked(terminal)
                terminal.type(then)
                return seen
            except AssertionError:
                terminal.type("\x05\x15")
        terminal.type("done")
        terminal.expect(f"{PROMPT} done")
        terminal.type("\x15")
        expect_gone(terminal, "done")
        return None

    return wait_for(screen, "the guess")


@pytest.mark.parametrize("splits", [False, True])
def test_characters_backspace_and_arrows_show_marked_and_the_echo_replaces_them(
    mux, far, near, splits
):
    terminal = at_bash(mux, far, near, splits=splits)
    keys = f"ecjo ét{4 * LEFT}{BACKSPACE}h{RIGHT}!"
    text, cursor, underlined = typed_while_stalled(far, terminal, keys, f"{PROMPT} echo! ét")
    assert underlined == "echo! ét"
    assert not splits or re.search(r"ét +│beside\d+\n", text)
    wait_for(lambda: not marked(terminal) and "echo! ét" in mux.capture("main:0.0"), "the echo")
    wait_until_equal(lambda: (terminal.text, terminal.cursor), (text, cursor))


def test_backspace_does_not_eat_the_prompt(mux, far, near):
    terminal = at_bash(mux, far, near)
    await_prediction(far, terminal)
    seen = len(terminal.raw)
    with far.network.stalled():
        terminal.type(3 * BACKSPACE + "ж")
        wait_for(far.network.holds_bytes, "the keys to be sent")
    terminal.expect(f"{PROMPT} ж")
    assert b"\x1b[X" not in terminal.raw[seen:].partition("ж".encode())[0]


def test_a_guess_stops_at_the_edge_of_its_pane(mux, far, near):
    terminal = at_bash(mux, far, near, splits=True)
    text, *_ = typed_while_stalled(far, terminal, 60 * "m", 30 * "m")
    assert re.search(r"m │beside\d+\n", text) and text.count("m") < 40


def test_a_wrong_guess_leaves_nothing_on_the_screen_or_in_the_scrollback(mux, far, near):
    terminal = at_bash(mux, far, near, rc='bind \'"ж": ""\'')
    typed_while_stalled(far, terminal, "жж", "жж")
    wait_until_equal(lambda: (terminal.text, terminal.cursor), (PROMPT, (len(PROMPT) + 1, 0)))
    typed_while_stalled(far, terminal, "seq ж40", "seq ж40", then="\r")
    terminal.expect(f"40\n{PROMPT}")
    assert f"{PROMPT} seq 40" in terminal.all_lines
    assert "ж" not in "".join(terminal.all_lines)


def test_guesses_go_when_the_link_is_lost_and_when_the_user_detaches(mux, far, near):
    terminal = at_bash(mux, far, near)
    await_prediction(far, terminal)
    with far.network.stalled():
        terminal.type("abc")
        with far.network.cut():
            terminal.expect("reconnecting")
            terminal.type("def\x02d")
            assert terminal.wait() == 0
    assert "abc" not in terminal.text and b"def" not in terminal.raw


@pytest.mark.parametrize("config", ["predict_above = 60000", f"{ALWAYS}\npredict = false"])
def test_nothing_is_predicted_over_a_quick_link_or_if_it_is_turned_off(mux, far, near, config):
    configure(mux, config)
    write_rc(mux, "bash")
    mux.new("main", "bash")
    terminal = attach(near, mux, "main")
    for count in range(1, 12):
        terminal.type("a")
        terminal.expect(f"{PROMPT} {count * 'a'}")
    assert b"\x1b[4m" not in terminal.raw


def test_a_program_that_does_not_echo_gets_no_guess(mux, far, near):
    configure(mux, ALWAYS)
    puppet = Puppet(mux).start()
    terminal = attach(near, mux, "main")
    for count in range(1, 9):
        terminal.type("ж")
        puppet.expect(count * "ж".encode())
        puppet.print("*")
        terminal.expect(count * "*")
    assert "ж".encode() not in terminal.raw


@pytest.mark.parametrize(
    ("is_nested", "names"),
    [
        (False, ("after one key", "stars in an editor", "fish", "completion", "stty")),
        (True, ("after progress", "after one key")),
    ],
)
def test_no_password_shows(mux, far, near, is_nested, names):
    configure(mux, ALWAYS)
    far.network.delay = 0.02
    nested = [*far.ssh, "-tp", str(far.port), "far"] if is_nested else []
    typist, kinds = Typist(mux, far, near, random.Random(1), nested), prompts(mux)
    for name in names:
        assert not typist.shown_of_password(kinds[name], pause=0.2, gap=0.03), name


def test_a_key_that_fits_a_suggestion_keeps_it_and_another_clears_it():
    row = EditedRow(f"ls -l{2 * EMPTY}[0]", 10 * (PLAIN_STYLE,), 1, 0, 1, 5)
    assert row.after("s").text == row.text
    assert row.after("n").text == f"ln{5 * EMPTY}[0]"
    assert row.after("Right") is None
    assert row_in(row.as_message(0, "")) == row


@pytest.mark.parametrize(
    ("runs", "columns"), [([7], [0] * 4), ([["", "ab"]], [3, 0, 3, 3]), ([["", "a"]], ["x"])]
)
def test_a_row_that_makes_no_sense_is_an_error(runs, columns):
    with pytest.raises(ProtocolError):
        row_in(CursorRow(runs=runs, columns=columns))
