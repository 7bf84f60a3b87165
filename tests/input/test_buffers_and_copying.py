"""Buffers, and what copy mode can find and be told to do."""

import pytest
from harness import Puppet, wait_for, wait_until_equal
from harness.desk import DOWN, PREFIX, drag, expect_gone, expect_status, place, press

from muxctl import NotFound

pytestmark = pytest.mark.any_server


@pytest.fixture
def puppet(mux, client):
    client.set("copy_keys", "vi")
    return Puppet(mux).start(size="40x24")


@pytest.fixture
def show(mux, client, puppet):
    """Prints lines, and gives a terminal that shows them."""

    def show(text):
        terminal = mux.attach(cols=40)
        puppet.print(text.replace("\n", "\r\n") + "\x1b]2;shown\a")
        wait_until_equal(lambda: terminal.screen.title, "shown")
        return terminal

    return show


def expect_copy(client, text):
    __tracebackhide__ = True
    wait_until_equal(lambda: client.buffer().decode(), text)


def test_the_stack(mux, client, puppet):
    client.set("buffer_limit", 2)
    client.set_buffer("kept", "mine")
    names = [client.set_buffer(text) for text in ("one", "two", "three")]
    assert [row["name"] for row in client.buffers()] == [names[2], names[1], "mine"]
    big = bytes(range(256)) * 9000
    mux.run("buffer", "big", "--load", input=big)
    assert client.buffer("big") == big
    client.delete_buffer()
    client.pane("main").paste(delete=True)
    client.pane("main").paste("mine")
    press(mux.attach(), f"={DOWN}\r", "]")
    puppet.expect(b"threekeptkepttwo")
    with pytest.raises(NotFound, match="did you mean 'mine'"):
        client.buffer("mien")


def test_keys_can_be_changed(mux, client, configure, show):
    configure("""
        copy_keys = "vi"
        copy_command = "cat >> all"
        [copy_bindings]
        q = false
        l = "up"
        Y = ["select-lines", "copy-pipe 'tr a-z A-Z > #S'"]
        e = "search-up two"
        c = ["select-lines", "copy-stay", "message copied"]
        MouseDragEnd1Pane = "copy-pipe 'cat > dragged'"
    """)
    terminal = show("one\ntwo\nthree\n")
    press(terminal, "[q3lY")
    wait_until_equal(lambda: mux.written("main"), "ONE\n")
    press(terminal, "[ec")
    expect_status(terminal, "^copied")
    wait_until_equal(lambda: mux.written("all"), "two\n")
    terminal.type(drag((0, 2), (2, 2)))
    wait_until_equal(lambda: mux.written("dragged"), "thr")
    press(terminal, "[?e\r")  # in a prompt, a bound key is only a letter
    wait_until_equal(lambda: terminal.cursor, (4, 2))


def test_a_root_key_beats_one_that_copy_mode_only_borrows(client, show):
    client.bind("C-k", "message '#{scroll_position} #{selection_present}'", table="root")
    client.bind("C-y", "message wrong", table="root")
    terminal = show("line\n" * 40)
    press(terminal, "[\x19\x19vk\x0b")
    expect_status(terminal, "^2 1$")


def test_a_clipboard_tool_that_fails_is_reported_and_the_copy_is_kept(client, show):
    client.set("copy_command", "echo oh no display >&2; exit 1")
    terminal = show("one\n")
    press(terminal, "[kVy")
    terminal.expect("no display")
    expect_copy(client, "one\n")


@pytest.mark.parametrize(
    ("typed", "copied"),
    [
        (r"err\w+ \d+", "Error 42"),
        ("^b.*d$", "begin " + "x" * 50 + " end"),
        ("f(a[1])", "f(a[1])"),
        ("a.c", "a.c"),
        ("(a.c)$", "abc"),
    ],
)
def test_a_search_is_for_the_text_or_else_a_regular_expression(client, show, typed, copied):
    terminal = show(f"an Error 42 here\nbegin {'x' * 50} end\na.c f(a[1]) abc\n")
    press(terminal, f"[?{typed}\ry")
    expect_copy(client, copied)


def test_an_expression_that_is_too_slow_is_given_up(show):
    terminal = show("a" * 39 + "!\n")
    press(terminal, "[?(a|aa)+$\r")
    terminal.expect("backtracks")


def command(typed, output, marks="ABCD"):
    parts = {"A": "top\n$ ", "B": f"{typed}\n", "C": output, "D": ""}
    return "".join(f"\x1b]133;{mark}\a" * (mark in marks) + text for mark, text in parts.items())


@pytest.mark.parametrize("marks", ["ABCD", "AC"])
def test_prompts_and_the_last_output(client, show, marks):
    long = "".join(f"line {n}\n" for n in range(40))
    commands = [("seq", long), ("echo " + "y" * 50, "two\n\nlines\n"), ("", ""), ("", "")]
    terminal = show("".join(command(*each, marks) for each in commands).rpartition("$ ")[0] + "$ ")
    press(terminal, "O")
    expect_copy(client, "two\n\nlines")
    press(terminal, "[5[]jVy")
    expect_copy(client, "$ echo " + "y" * 50 + "\n")
    press(terminal, "[gO")
    expect_copy(client, long.strip())


def test_without_marks_the_last_output_is_not_guessed(show, puppet):
    terminal = show("$ ls\nfile\n$ ")
    press(terminal, "O")
    terminal.expect("no command is known")
    terminal.type("x")
    puppet.expect(b"x")


def test_a_letter_copies_a_url_a_path_or_a_hash(client, show, puppet):
    url = "https://example.org/wiki/A_(b)?c=" + "d" * 20
    things = ["1a2b3c4d", "src/main.py:12", "~/日本/x", url]
    terminal = show("commit {}, 1234567\nat {}: in {}\n(see {}).\n".format(*things))
    for label, thing in zip("fdsa", things, strict=True):
        press(terminal, "F")
        wait_until_equal(lambda: place(terminal, "fa2b3c4d"), (7, 0))
        terminal.type(label)
        expect_copy(client, thing)
        expect_gone(terminal, "fa2b3c4d")
    terminal.type(f"{PREFIX}Fqx")
    puppet.expect(b"x")


def test_many_things_get_two_letters(client, show):
    terminal = show(" ".join(f"/p{n}" for n in range(40)))
    press(terminal, "F")
    wait_for(lambda: "aa39" in terminal.text, "the labels")
    terminal.type("as")
    expect_copy(client, "/p38")
