"""The target for what an earlier server has left: a pane's saved log, and state in old forms."""

import copy
import json
import re
from contextlib import closing, suppress
from types import SimpleNamespace
from unittest.mock import patch

import grammar
from harness.offline import new_pane
from mark_targets import pane_with_a_shell
from shared import built_from, over_the_wire

from muxd.base import log
from muxd.base.events import EventStream
from muxd.base.pattern import Pattern
from muxd.base.records import BadState
from muxd.config import migrations as config_migrations
from muxd.features.history.logged import Logged
from muxd.features.history.searching import _search_pane
from muxd.features.workspaces.logs import as_they_stand, restore_log, saved_log
from muxd.model.registry import Registry
from muxd.pane.command_log import MAX_LINE
from muxd.pane.commands.output import output_of
from muxd.process.entry_copies import EntryCopies
from muxd.recovery.inherited import InheritedState
from muxd.recovery.sessions import session_from, session_record
from muxd.recovery.settings import saved_changes
from muxd.screen.steps import at_once
from muxd.settings import Config
from muxproto.commands.report import report

SAVED = grammar.words(
    ("null", "true", "-1", "1e999", "NaN", "1e18", '""', '"\\ud800"', "[0,-1]", "[]", "[" * 40),
    (
        "split",
        "rename ",
        "rename -- a#{b",
        "rename -- '#('",
        "#{",
        "#(",
        "#S",
        "##",
        "}",
        *"#\0\0\0'\" ,]",
    ),
    grammar.ODD,
)
HISTORY = b"$ ls\r\na b\r\n$ "
COMMAND = {"id": 1, "source": "shell", "line": "ls", "cwd": "/", "started": 1.5, "prompts": [0]}
COMMAND |= {"start": [1, 0], "end": [2, 0], "check": [0, 0, ""], "seconds": 1.0, "status": 0}
_VALUE = re.compile(rb'-?[\d.]+|(?<=: )"[^"]*"')


def _old_entries(is_first_release):
    """As 0.1.0 or 0.2.0 left them. Both call their state version 1."""
    client = {"id": "c", "pane": 0, "trail": [0], "read_only": False, "theme": "dark"}
    client |= {"appearance": [0, 1, True], "popup": [2, ["9x9", "title", True, None, False]]}
    window = {"id": "@0", "index": 0, "size": [80, 24], "tree": [True, [0, 1], [1, 1]]}
    window |= {"zoomed": None, "preset": "tiled", "trail": [1]}
    options = {"tmux:history-limit": "5", "visual_bell": True, "accent": 3, "exact_layout": True}
    session = {"number": 0, "name": "main", "created": 1, "trail": [0], "windows": [window]}
    session |= {"clients": [client], "options": options, "pane_options": [[0, options]]}
    settings = {"options": options, "keys": {"prefix": {"x": [["kill"], 1, False]}}}
    data = {"server": {"version": 1, "channels": {}}, "session/0": session}
    data |= {"program/0": {"pid": 0}, "input/0": None, "changes": settings}
    if is_first_release:
        data["config"] = {"history": 9, "colors": {"accent": 3}, "bindings": {"x": "kill"}}
        data["relayed_input"] = {"c": [1]}
    else:
        data["settings"] = settings
    return data


def _inherited(data, role):
    entries = {key: {"data": each, "fds": [], "lost_fds": False} for key, each in data.items()}
    sent = {"options": {}, "role": role}, copy.deepcopy(entries)
    return closing(
        InheritedState(SimpleNamespace(entries=lambda: sent, copies=EntryCopies()), None)
    )


def _take_over(rng):
    """An upgrade may be refused. After a crash, the programs are kept whatever else is lost."""
    good = over_the_wire(_old_entries(rng.random() < 0.5))
    key = rng.choice([None, *good])
    data = good | ({key: grammar.damaged(good[key], rng)} if key else {})
    with suppress(BadState), _inherited(data, "successor") as state:
        once = {name: entry["data"] for name, entry in state.entries.items()}
        with _inherited(once, "only") as again:  # a crash came before the version was rewritten
            assert key or repr(again.entries) == repr(state.entries)
    registry, session = Registry(Config(), EventStream()), None
    with _inherited(data, "only") as state:
        assert state.numbers("program") == [0]
        changes = saved_changes(state)
        with state.tolerating("the session"):
            panes = {number: new_pane(number) for number in range(3)}
            session = session_from(state.data("session/0"), registry, panes)
    assert key or (session.all_clients[0].popup and changes.options["history"] == 5)
    if session:
        registry.adopt(session)
        over_the_wire(session_record(session))


def restore_and_use(saved):
    """Whatever is taken from the file can be listed, read, searched, added to and saved again."""
    pane, _ = pane_with_a_shell()
    restore_log(pane, saved)
    pane.print(HISTORY)
    restored = list(pane.log.commands)
    assert not pane.log.running
    rows = over_the_wire([Logged(each, pane, "main").row() for each in restored])
    report("log", {}, json.loads(json.dumps(rows, allow_nan=False)))
    for command in restored:
        assert len(command.line.encode()) <= 4 * MAX_LINE
        over_the_wire(vars(command))
        at_once(output_of(command, pane.screen))
    at_once(_search_pane(pane, "main", Pattern("a"), 9))
    pane.print(b"\x1b]133;C\a\x1b]133;D\a")
    assert len(json.loads(saved_log(as_they_stand(pane), 0))) == len(restored) + 1
    return restored


def _convert_config(line):
    """What has been converted needs no more of that, and each change has a warning."""
    document = {"bindings": {"x": line}}
    warnings = config_migrations.convert(document)
    assert len(warnings) == (document["bindings"]["x"] != line)
    assert not config_migrations.convert(document)


@built_from(SAVED)
def saved_state(data):
    """What is damaged is refused while it is read, and never fails whoever uses it later."""
    whole, first = json.dumps([COMMAND]).encode(), data.partition(b"\0")[0]
    with patch.object(log, "write", lambda _: None):
        restore_and_use(data)
        for rng in grammar.steps(data[-8:]):
            start, end = rng.choice(list(_VALUE.finditer(whole))).span()
            restore_and_use(whole[:start] + first + whole[end:])
            restore_and_use(json.dumps(grammar.damaged([COMMAND], rng), default=repr).encode())
            _take_over(rng)
    _convert_config(first.decode(errors="replace"))
