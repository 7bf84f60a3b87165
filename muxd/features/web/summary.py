"""The panes by urgency, each with enough to tell what it is doing."""

import re
from typing import Any

import trio

from muxd.model.objects import WindowLink
from muxd.operations.call import Call
from muxd.pane.pane import Pane
from muxd.pane.program import known
from muxd.pane.question import question_id
from muxd.pane.status import IDLE, WORKING
from muxd.pane.worker_thread import until_free
from muxproto.commands.table.common import WAITS_FOR_A_PASSWORD
from muxproto.text import printable

Row = dict[str, Any]

# Only so many of the most urgent panes have their lines and commands, since those take time.
MOST_IN_DETAIL = 50
_LINES = 4
_COMMANDS = 3
_MOST_CHARACTERS = 300
# A line that only draws a border says nothing.
_HAS_TEXT = re.compile(r"[^\s\u2500-\u257f]")


def places(call: Call) -> dict[Pane, WindowLink]:
    """The caller's panes, the most urgent first. Those that need nobody keep their own order."""
    windows = (window for session in call.sessions() for window in session.windows)
    found: dict[Pane, WindowLink] = {}
    for window in windows:
        found |= {pane: window for pane in window.panes if pane not in found}

    def rank(pane: Pane) -> tuple[float, ...]:
        status = pane.status
        return status.rank[:1] if status.state in (WORKING, IDLE) else status.rank

    return {pane: found[pane] for pane in sorted(found, key=rank)}


async def rows(call: Call) -> list[Row]:
    found = []
    for at, (pane, window) in enumerate(places(call).items()):
        await trio.lowlevel.checkpoint()
        await until_free(pane.screen)
        if pane in window and window in window.session.windows:
            details = _details(pane) if at < MOST_IN_DETAIL else {}
            found.append(pane_row(call, pane, window) | details)
    return found


def pane_row(call: Call, pane: Pane, window: WindowLink) -> Row:
    status, index = pane.status, call.registry.pane_index(window, pane)
    return {
        "id": pane.id,
        "session": window.session.name,
        "target": f"{window.session.name}:{window.index}.{index}",
        "name": pane.name or window.name or pane.command,
        "pid": pane.program.pid,
        "has_ended": pane.has_ended,
        "exit_status": known(pane.program.status),
        "sign": status.sign,
        "question": question_id(pane),
        "wants_password": status.message == WAITS_FOR_A_PASSWORD,
        **status.as_fields(),
    }


def _details(pane: Pane) -> Row:
    if pane.commands.may_have_news:
        pane.look_for_commands()
    lines = filter(_HAS_TEXT.search, map(str.rstrip, pane.screen.text(join=True).split("\n")))
    commands = [each for each in list(pane.log.commands)[-_COMMANDS:] if each.line]
    return {
        "lines": [line[-_MOST_CHARACTERS:] for line in lines][-_LINES:],
        "commands": [
            {
                "command": printable(each.line[:_MOST_CHARACTERS].replace("\n", " ↵ ")),
                "seconds": each.seconds and round(each.seconds, 3),
                "status": each.status,
            }
            for each in commands
        ],
    }
