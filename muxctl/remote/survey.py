"""`list --all`: asks several servers for their sessions, side by side."""

import time
from functools import partial
from typing import Any

from muxctl.link import wait_for
from muxctl.remote.asker import Answer, Asker
from muxctl.remote.places import link_to, name_of
from muxproto.commands.report import report
from muxproto.files.hosts import Host
from muxproto.wire.errors import MuxError, NoServer, TimedOut


def list_sessions(places: list[str | Host], seconds: float) -> list[dict[str, Any]]:
    """Each row has its `host`. One that does not answer in time has a row with an `error`."""
    deadline = time.monotonic() + seconds
    askers = [Asker(link_to(each)) for each in places]
    answers: dict[Asker, Answer] = {}
    try:
        for asker in askers:
            asker.ask("list", {}, partial(answers.__setitem__, asker))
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
        for row in _rows(answers.get(asker, late), asker.link.cause)
    ]


def _rows(answer: Answer, cause: str) -> list[dict[str, Any]]:
    try:
        if answer.error:
            raise answer.error
        for args in ({}, {"json": True}):  # one host's nonsense must not spoil the others' rows
            report("list", args, answer.value)
        return [{key: row[key] for key in row if key != "error"} for row in answer.value]
    except NoServer:
        return []
    except MuxError as error:
        return [{"name": None, "state": "unreachable", "error": cause or str(error)}]
