"""`--all`: asks several servers for their sessions, panes, commands or lines, side by side."""

import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from muxctl.link import Link, wait_for
from muxctl.remote.asker import Answer, Asker
from muxctl.remote.places import link_to, name_of
from muxproto.commands.report import report
from muxproto.files.hosts import Host
from muxproto.wire.errors import MuxError, NoServer, TimedOut

# A host has this long to log in and to answer.
_LISTING_SECONDS = 5.0
# It has this long if it must also search its histories.
_GATHERING_SECONDS = 15.0


def list_sessions(places: list[str | Host], seconds: float, saved: bool) -> list[dict[str, Any]]:
    """Each row has its `host`. One that does not answer in time has a row with an `error`.

    A host with no server, as after a reboot, has the rows of its saved sessions.
    """
    return _survey(places, "list", {"saved": True} if saved else {}, seconds)


def list_panes(
    places: list[str | Host], format: str | None, tell: Callable[[str], object]
) -> list[dict[str, Any]]:
    args = {} if format is None else {"format": format}
    return _without_failures(_survey(places, "panes", args, _LISTING_SECONDS), len(places), tell)


def gather(
    places: list[str | Host], command: str, args: dict[str, Any], tell: Callable[[str], object]
) -> list[dict[str, Any]]:
    """For `log` and `search`, in the order that each has. `tell` hears of hosts that failed."""
    given = {
        name: value for name, value in args.items() if value is not None and value is not False
    }
    found = _without_failures(
        _survey(places, command, given, _GATHERING_SECONDS), len(places), tell
    )
    when = "started" if command == "log" else "time"
    rows = [row for row in found if type(row.get(when)) in (int, float)]
    if command == "log":
        return sorted(rows, key=itemgetter(when))[-given.get("limit", 0) :]
    return sorted(rows, key=itemgetter(when), reverse=True)[: given.get("limit")]


def _without_failures(
    found: list[dict[str, Any]], hosts: int, tell: Callable[[str], object]
) -> list[dict[str, Any]]:
    failures = [row for row in found if "error" in row]
    if len(failures) == hosts:
        raise MuxError(failures[0]["error"])
    for row in failures:
        tell(f"{row['host'] or 'local'}: {row['error']}")
    return [row for row in found if "error" not in row]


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
        row
        for asker in askers
        for row in _rows(command, args, answers.get(asker, late), asker.link)
    ]


def _rows(command: str, args: dict[str, Any], answer: Answer, link: Link) -> list[dict[str, Any]]:
    if isinstance(answer.error, NoServer):
        answer = Answer(link.saved_sessions() if command == "list" else [])
    host = {"host": name_of(link.place)}
    try:
        rows = [{key: row[key] for key in row if key != "error"} | host for row in answer.maps()]
        for more in ({"all": True}, {"json": True}):  # one host's nonsense must not spoil the rest
            report(command, args | more, rows)
        return rows
    except MuxError as error:
        return [{"name": None, "state": "unreachable", "error": link.cause or str(error)} | host]
