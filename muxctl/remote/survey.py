"""`--all`: asks several servers for their sessions, commands or lines, side by side."""

import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from muxctl.link import wait_for
from muxctl.remote.asker import Answer, Asker
from muxctl.remote.places import link_to, name_of
from muxproto.commands.report import report
from muxproto.files.hosts import Host
from muxproto.wire.errors import MuxError, NoServer, TimedOut

# A host has this long to log in and to search its histories.
_GATHERING_SECONDS = 15.0


def list_sessions(places: list[str | Host], seconds: float) -> list[dict[str, Any]]:
    """Each row has its `host`. One that does not answer in time has a row with an `error`."""
    return _survey(places, "list", {}, seconds)


def gather(
    places: list[str | Host], command: str, args: dict[str, Any], tell: Callable[[str], object]
) -> list[dict[str, Any]]:
    """For `log` and `search`, in the order that each has. `tell` hears of hosts that failed."""
    given = {
        name: value for name, value in args.items() if value is not None and value is not False
    }
    found = _survey(places, command, given, _GATHERING_SECONDS)
    failures = [row for row in found if "error" in row]
    if len(failures) == len(places):
        raise MuxError(failures[0]["error"])
    for row in failures:
        tell(f"{row['host'] or 'local'}: {row['error']}")
    when = "started" if command == "log" else "time"
    rows = [row for row in found if "error" not in row and type(row.get(when)) in (int, float)]
    if command == "log":
        return sorted(rows, key=itemgetter(when))[-given.get("limit", 0) :]
    return sorted(rows, key=itemgetter(when), reverse=True)[: given.get("limit")]


def _survey(
    places: list[str | Host], command: str, args: dict[str, Any], seconds: float
) -> list[dict[str, Any]]:
    deadline = time.monotonic() + seconds
    askers = [Asker(link_to(each)) for each in places]
    answers: dict[Asker, Answer] = {}
    try:
        for asker in askers:
            asker.ask(command, args, partial(answers.__setitem__, asker))
        while waiting := [asker for asker in askers if asker not in answers]:
            readable = wait_for([asker.link for asker in waiting], [], [], deadline)
            for asker in waiting:
                asker.turn(readable)
            if time.monotonic() >= deadline:
                break
    finally:
        for asker in askers:
            asker.link.close()
    late = Answer(error=TimedOut(f"no answer within {seconds:g} s"))
    return [
        row | {"host": name_of(asker.link.place)}
        for asker in askers
        for row in _rows(command, answers.get(asker, late), asker.link.cause)
    ]


def _rows(command: str, answer: Answer, cause: str) -> list[dict[str, Any]]:
    try:
        if answer.error:
            raise answer.error
        for args in ({}, {"json": True}):  # one host's nonsense must not spoil the others' rows
            report(command, args, answer.value)
        return [{key: row[key] for key in row if key != "error"} for row in answer.value]
    except NoServer:
        return []
    except MuxError as error:
        return [{"name": None, "state": "unreachable", "error": cause or str(error)}]
