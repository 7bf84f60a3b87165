"""docs/contributing/protocol.md is enough to write a client from, and keeps up with the code."""

import re
import subprocess
import sys

from harness import ROOT
from harness.waiting import TIMEOUT

from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.manual import written_args
from muxproto.ui.modes import BASELINE
from muxproto.wire import errors, messages
from muxproto.wire.framing import FrameReader

PAGE = (ROOT / "docs/contributing/protocol.md").read_text(encoding="utf-8")


def block(language):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    return text


def table(heading):
    """For each quoted name in the table's first column, the quoted names in the rest of its row."""
    body = PAGE.partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    return {
        name: set(re.findall(r"`(\w+)`", rest))
        for first, rest in re.findall(r"^\|(.*?)\|(.*)", body, re.MULTILINE)
        for name in re.findall(r"`([\w-]+)`", first)
    }


def fields(record):
    return {name for name in vars(record) if not name.startswith("_")}


def codes(error):
    return {error.code}.union(*map(codes, error.__subclasses__()))


def test_the_example_works_without_muxproto(mux):
    source = block("python")
    assert "muxproto" not in source
    mux.new("first", "cat")

    def run():
        argv = [sys.executable, "-c", source, mux.socket]
        return subprocess.run(
            argv, env=mux.environment(), capture_output=True, text=True, timeout=TIMEOUT
        )

    done = run()
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "demo 100 30 running\nfirst 80 24 running\n"
    again = run()
    assert again.returncode == 1
    assert again.stderr.startswith("exists: ")


def test_every_message_and_field_is_listed():
    listed = table("type")
    for kind in messages.Message.__subclasses__():
        frames = FrameReader()
        frames.feed(messages.encode(kind()))
        name = frames.take()["type"]
        assert fields(kind) <= listed.pop(name), name
    assert not listed
    assert set(table("field")) == fields(messages.Caller)


def test_every_error_code_is_listed():
    assert set(table("code")) == codes(errors.MuxError) | {"cancelled"}


def test_every_command_and_argument_is_listed():
    listed = {
        name: set(re.findall(r"`(\w+)`", rest))
        for name, rest in re.findall(r"^- `([\w-]+)` \(\w+\)(.*)", PAGE, re.MULTILINE)
    }
    for name, command in COMMANDS.items():
        if command.needs != "muxctl":
            assert {arg.name for arg in command.args} - {"json"} <= listed[name], name


def test_every_argument_that_the_reference_leaves_out_is_explained():
    section = PAGE.partition("\n### Arguments that muxctl does not show\n")[2].split("\n#")[0]
    rows = [set(re.findall(r"`([\w-]+)`", row)) for row in section.splitlines()]
    for name, command in COMMANDS.items():
        for arg in set(command.args) - set(written_args(command)):
            assert any({name, arg.name} <= row for row in rows), (name, arg.name)


def test_the_baseline_is_spelled_out():
    spelled = "".join(block("text").split()).replace("ESC", "\x1b").replace("SI", "\x0f")
    assert spelled.encode() == BASELINE
