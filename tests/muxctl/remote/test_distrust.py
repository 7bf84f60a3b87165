"""A far server is not trusted, and is told nothing of other hosts."""

import json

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
    far, near, impostor, prefix, keys
):
    terminal = attached(near, impostor, prefix=prefix)
    terminal.type(keys + "end")
    wait_for(lambda: b"send" in impostor.heard, "the keys to be passed on")
    assert far.network.connections == 1
