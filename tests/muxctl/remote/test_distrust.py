"""A far server is not trusted, and is told nothing of other hosts."""

import json

import msgpack
import pytest
from harness import MUXCTL, wait_for
from harness.impostor import Impostor, result

pytestmark = pytest.mark.any_server
NASTY = "\x1b]52;c;eA==\a\x9b2J"
SESSION = {"name": NASTY, "cols": 1, "rows": 1, "windows": 1, "clients": 0, "created": 0}
SESSION |= {"state": "running", "host": "trusted"}
PANE = {"id": "%1", "session": NASTY, "window_id": "@1", "window_name": NASTY, "cwd": NASTY}
PANE |= {"program_state": NASTY, "program_message": NASTY, "program_since": float("inf")}


@pytest.fixture
def impostor(near):
    """It is the server of the host `far-bad`. The honest one is that of `far`."""
    with Impostor(near.directory / "impostor") as server:
        near.configure(f'hosts = [{{ host = "far-bad", socket = "{server.path}" }}, "far"]')
        yield server


def attached(near, impostor, **bindings):
    impostor.answers["attach"] = [
        {"type": "bindings", "lists": {"s": "windows", "a": "overview"}} | bindings,
        {"type": "output", "data": b"its screen"},
        *result({"session": NASTY}),
    ]
    terminal = near.terminal(MUXCTL, "-H", "far-bad", "attach", env={"SECRET": "hunter2"})
    terminal.expect("its screen")
    return terminal


@pytest.mark.parametrize(
    ("words", "answers", "said"),
    [
        (["new", "-d"], [{"type": "chunk", "notice": NASTY}, *result(7)], "is malformed"),
        (["wait", "--exit"], result({"status": [NASTY]}), "is malformed"),
        (["status"], [(5 << 20).to_bytes(4, "big")], "over the limit of 4 MiB"),
        (["save", "a", "b"], result({"content": b"x" * (1 << 20)}), "is no workspace file"),
        (["list", "--saved"], [{"type": "failure", "code": "no_server", "message": NASTY}], "x1b"),
    ],
)
def test_nonsense_gets_an_error_in_plain_text(near, impostor, words, answers, said):
    impostor.answers[words[0]] = answers
    done = near.run("-H", "far-bad", *words, check=False)
    assert done.returncode == 1
    assert said in done.stderr and "Traceback" not in done.stderr
    assert not set(NASTY[0] + "\a\x9b") & set(done.stdout + done.stderr)
    assert not (near.home / "b").exists()


def test_one_host_can_neither_spoil_nor_forge_the_rows_of_another(mux, near, impostor):
    mux.new("honest", "cat")
    for rows, state in (([SESSION], "running"), ([SESSION | {"created": 1e300}], "unreachable")):
        impostor.answers["list"] = result(rows)
        bad, good = json.loads(near.run("list", "--all", "--json").stdout)
        assert (bad["host"], bad["state"], good["name"]) == ("far-bad", state, "honest")


def test_its_names_are_text_and_it_hears_nothing_of_other_hosts_or_of_ours(mux, near, impostor):
    mux.new("confidential", "sh", "-c", "echo classified; exec cat")
    impostor.answers = {"list": result([SESSION]), "panes": result([PANE]), "clients": result(1)}
    impostor.answers["capture"] = [{"type": "chunk", "data": NASTY.encode()}, *result(None)]
    terminal = attached(near, impostor)
    terminal.type("\x02a")
    terminal.expect("confidential:0.0")
    terminal.type("\x03\x02s")
    terminal.expect("\n\\x1b]52")
    terminal.type("confidential")
    terminal.expect("classified")
    terminal.type("\r")
    wait_for(lambda: mux.client(terminal), "the move")
    assert b"\x1b]52" not in terminal.raw and "\x9b".encode() not in terminal.raw
    for private in ("confidential", "classified", "hunter2", str(near.home), "far-bad"):
        assert private.encode() not in impostor.heard


@pytest.mark.parametrize(
    ("prefix", "keys"), [("l", "ls"), ("C-c", "\x03s"), ("S-F3", "\x1b[1;2Rs")]
)
def test_it_cannot_open_the_list_through_typing_or_the_terminals_answers(
    near, impostor, prefix, keys
):
    terminal = attached(near, impostor, prefix=prefix)
    terminal.type(keys + "end")
    wait_for(lambda: b"send" in impostor.heard, "the keys to be passed on")
    assert "filter:" not in terminal.text and b"\x1b[?1049h" not in terminal.raw


@pytest.mark.own_server
def test_it_is_told_a_count_and_no_more_of_what_waits_elsewhere(mux, near, impostor):
    mux.new("confidential", "cat")
    terminal = attached(near, impostor)
    mux.run("state", "blocked", "classified", "-t", "confidential")
    terminal.expect_raw(b"[far] [confidential:0.0 cat] blocked;classified")
    impostor.say(type="sidebar_room", top=2, cols=10**9, rows=10**9)
    terminal.expect("confidential:0")
    wait_for(lambda: msgpack.packb("waiting") + b"\x01" in impostor.heard, "the count")
    for private in (b"confidential", b"classified", msgpack.packb("far")):
        assert private not in impostor.heard


def test_its_notifications_are_text_under_its_own_name_and_cannot_flood(mux, near, impostor):
    mux.new("honest", "cat")
    forged = {"title": f"[far] {NASTY}", "body": NASTY * 1000}
    impostor.answers["notifications"] = result({"mark": "x", "notifications": [forged] * 50})
    terminal = near.terminal(MUXCTL, "-H", "far", "attach", "honest")
    terminal.expect_raw(b"notifications;[far-bad] [far] \\x1b]52")
    terminal.type("still typing")
    terminal.expect("still typing")
    asked = impostor.heard.count(b"notifications")
    assert terminal.raw.count(b";[far-bad]") <= asked
    assert b"\x1b]52" not in terminal.raw and "\x9b".encode() not in terminal.raw


def test_a_click_that_is_not_on_what_muxctl_drew_goes_to_the_server(mux, near, impostor):
    mux.new("honest", "cat")
    terminal = attached(near, impostor)
    impostor.say(type="sidebar_room", top=2, cols=30, rows=20)
    terminal.expect("honest:0")
    row = next(y for y, line in enumerate(terminal.lines, 1) if "honest:0" in line)
    impostor.say(type="output", data=b"\x1b[2J\x1b[Hclick here")
    terminal.expect("click here")
    terminal.expect("honest:0")
    impostor.say(type="output", data=b"\x1b[2J\x1b[Hor here", mid_sequence=True)
    terminal.expect("or here")
    terminal.type(f"\x1b[<0;5;{row}M")
    wait_for(lambda: b"\x1b[<0;5" in impostor.heard, "the click")
    assert not mux.json("clients")
