"""The target for what a program says of its work: a shell's marks, states and notifications."""

import json
import random
import re
from dataclasses import replace

import grammar
from harness.offline import new_ring
from shared import built_from, cut_up, over_the_wire

from muxd.base.events import EventStream
from muxd.base.records import decode
from muxd.features.web import lines
from muxd.features.workspaces.logs import as_they_stand, restore_log, saved_log
from muxd.pane.command_log import MAX_LINE, MAX_PROMPTS, LoggedCommand, ShellState
from muxd.pane.commands.output import output_of
from muxd.pane.events import ClipboardAsked, EffectSent, Notified, Reported
from muxd.pane.notifications import MAX_BYTES
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.reports import Bar, Claim
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once

_TOKEN, _RUN = "secret", "ofrun"
# No UTF-8 has this byte, so it can stand for the user's Enter.
_ENTER = b"\xfe"
MARKS = grammar.words(
    (f"\x1b]133;{mark}\a" for mark in ("A", "A", "B", "B", "C", "C", "D", "D;1", "A;k=s")),
    (f"\x1b]6973;{_TOKEN};{mark}\a" for mark in ("0;A", ";B", "1", ";C;/\x1fls", ";C;/\x1f ls")),
    (f"\x1b]6973;{mark}\a" for mark in (";;B", f"{_RUN};", f"{_RUN};3", "guess;;C;/\x1frm")),
    (f"\x1b]6973;{_TOKEN};;C;/\x1f", "+ 7  a\x1f7", "?7\t b\x1f8", "\x1b]633;", "\x1b]133;"),
    (f"\x1b]6973;{_TOKEN};;C;/\x1f{entry}\x1f7\a" for entry in ("+ 7  ls", "?6\t cd", "")),
    ("\x1b]99;i=1:d=0;", "\x1b]99;i=1:p=body:e=1;", "\x1b]99;p=?:i=", "\x1b]9;4;1;", "aGk"),
    ("\x1b]7501;state=blocked:msg=", "\x1b]7501;?", "\x1b]52;c;", "\x1b]1337;SetUserVar=a="),
    ("\x1b]52;c;aGk=\a", "\x1b]52;c;?\a", "\x1b]99;;title\a", "\x1b]1337;SetMark\a"),
    ("\x1bPtmux;\x1b", "\x1b]66;;", "\x1b\\", "\x1b[?1049h", "\x1b[?1049l", "\x1b[2J", "\x1b[3J"),
    ("\x1b[H", "\x1b[A", "\x1b[K", "\x1bc", "\r\n", "\r\n", "\r\n" * 5, "$ ", "ls -l", "x" * 13),
    "\udcfe\udcfe\udcfe\a\a\a\x1b\x1f\x18\x7f\t\r;:? 07日\u0301",
)
_ONLY_FOR_MUXD = re.compile(rb"\x1b\](?:6973|7501|99|777|52;[^;\a\x1b]*;\?)")


def pane_with_a_shell():
    """Its shell has muxd's integration, and its program may pass sequences through."""
    events = EventStream()
    pane = Pane(0, Program(0, "", None, 0), new_ring(1 << 16), Screen.blank(12, 4, 1000), events)
    pane.log.shell.token = _TOKEN
    pane.output.allows = lambda _: True
    pane.output.option = lambda _: False  # whether a clear keeps its lines depends on the time
    return pane, events


def _after(data, cut):
    """The pane, and all that it has told anyone."""
    (pane, events), heard, replies = pane_with_a_shell(), [], []
    reports = []
    for kind in (Notified, EffectSent, ClipboardAsked):
        events.subscribe(kind, heard.append)
    events.subscribe(Reported, lambda event: reports.extend(event.reports))
    pane.screen.answer_through(replies.append)
    if _RUN.encode() in data:
        pane.log.shell.runs[_RUN] = "make"
    for output in data.split(_ENTER):
        for part in cut(output):
            pane.print(part)
        pane.input.on_command(b"\r")
    states = [each for each in reports if isinstance(each, Claim | Bar)]
    logged = [_timeless(each) for each in pane.log.commands]
    return pane, (logged, heard, states, b"".join(replies), pane.ring.read(0, pane.ring.end))


def _timeless(command):
    return vars(replace(command, id=0, started=0, seconds=command.is_running))


@built_from(MARKS)
def shell_marks(data):
    """Cuts make no difference, only the token makes a line one to run again, and a log lasts."""
    if len(data) > 4000:  # the ring must hold it all
        return
    pane, told = _after(data, lambda output: [output])
    assert told == _after(data, cut_up)[1]
    _, heard, _, replies, in_ring = told
    assert not _ONLY_FOR_MUXD.search(in_ring)
    assert b"\r" not in replies and b"\n" not in replies
    assert all(max(map(len, each[1:])) <= MAX_BYTES for each in heard if type(each) is Notified)
    log, rng = pane.log, random.Random(data)
    assert log.running == [each for each in log.commands if each.is_running]
    assert decode(ShellState, over_the_wire(vars(log.shell))) == log.shell
    for command in log.commands:
        assert len(command.line) <= MAX_LINE and len(command.prompts) <= MAX_PROMPTS + 1
        assert not command.line.startswith(" ")
        assert not command.is_typed or _TOKEN.encode() in data or command.line == "make"
        assert vars(decode(LoggedCommand, over_the_wire(vars(command)))) == vars(command)
    again, _ = pane_with_a_shell()
    restore_log(again, saved_log(ended := as_they_stand(pane), 0))
    assert list(map(_timeless, again.log.commands)) == list(map(_timeless, ended))
    for cols in (12, rng.randint(2, 30)):
        pane.screen.resize(cols, 4)
        for command in list(log.commands)[-5:]:
            text = at_once(output_of(command, pane.screen)).text
            assert not re.search(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", text)
        json.dumps(lines.read(pane.screen, rng.choice((None, -1, 3)), None))
