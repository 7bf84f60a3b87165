"""Reads the sequences by which a program says what it is doing. No I/O happens here.

They are OSC 7501 (the program status protocol) and OSC 9;4 (a progress bar). What the command log
learns is reported among them, since their order matters.
"""

import re
from base64 import b64decode
from typing import NamedTuple

from muxd.pane.command_log import LoggedCommand
from muxd.pane.pieces import osc_parts
from muxd.pane.status import BLOCKED, ERROR, WORKING, Status, one_line
from muxproto.commands.table.common import STATES

# What a blocked program may say that it needs, and the message if it gives none.
_KINDS = {"permission": "needs permission", "question": "has a question", "auth": "needs a login"}
# The answer to a program that asks whether OSC 7501 is understood.
SUPPORTED = f"7501;?:states={','.join(STATES)}:kinds={','.join(_KINDS)}".encode()

_VALUE = re.compile(r"[\w.+,/=-]*", re.ASCII)
_ID = re.compile(r"[\w.+-]{1,32}(?:/[\w.+-]{1,32}){0,7}", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LONGEST_KEY = 16
_LONGEST_VALUES = {"id": 128, "app": 32, "title": 256, "msg": 2732}
_BAR = re.compile(r"4(?:;([0-4]?)(?:;(\d{0,9}))?)?(?:;.*)?", re.ASCII)


class Claim(NamedTuple):
    """The status of the program, or of its part with this `id`. None takes that back."""

    id: str
    status: Status | None


class Bar(NamedTuple):
    """The progress bar is now this, or with None has gone."""

    status: Status | None


class Started(NamedTuple):
    """A shell has begun to run a line."""

    command: LoggedCommand


class Ended(NamedTuple):
    """That line has ended."""

    command: LoggedCommand


class Prompted(NamedTuple):
    """A shell is at its prompt, though it may itself be the command of another."""


class Reset(NamedTuple):
    """The program has reset the terminal, which takes back all that it has reported."""


Report = Claim | Bar | Started | Ended | Prompted | Reset


def read_report(sequence: bytes) -> Report | None:
    """What this sequence from the sieve says, if it is a report and a valid one."""
    number, body = osc_parts(sequence)
    rest = body.decode(errors="replace")
    if number == b"7501":
        try:
            return _claim(rest)
        except ValueError:
            return None
    if number == b"9" and (bar := _BAR.fullmatch(rest)):
        return _bar(bar[1], bar[2])
    return None


def _claim(body: str) -> Claim:
    """As the protocol asks, an odd pair is skipped, and any other fault raises ValueError."""
    values = {}
    for pair in (each for each in body.split(":") if "=" in each):
        key, value = map(str.strip, pair.split("=", 1))
        if len(key) > _LONGEST_KEY or len(value) > _LONGEST_VALUES.get(key, len(value)):
            raise ValueError("too long")
        if key == "id" and not _ID.fullmatch(value):
            raise ValueError("bad id")
        if _VALUE.fullmatch(value):
            values[key] = value
    state, id = values.get("state", ""), values.get("id", "")
    message = ": ".join(filter(None, (_text(values.get(key, "")) for key in ("title", "msg"))))
    if state == "clear":
        return Claim(id, None)
    if state not in STATES:
        raise ValueError("unknown state")
    if state == BLOCKED:
        message = message or _KINDS.get(values.get("kind", ""), "")
    percent = values.get("progress", "") if state in (WORKING, BLOCKED) else ""
    progress = int(percent) if percent.isdigit() and int(percent) <= 100 else None
    return Claim(id, Status(state, one_line(message), progress))


def _text(encoded: str) -> str:
    text = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True).decode()
    if _CONTROL.search(text):
        raise ValueError("a control character")
    return text


def _bar(kind: str | None, percent: str | None) -> Bar:
    """The kinds are: 0 none, 1 ordinary, 2 failed, 3 with no figure, and 4 paused."""
    if kind in (None, "", "0"):
        return Bar(None)
    progress = min(int(percent), 100) if percent and kind != "3" else None
    return Bar(Status(ERROR if kind == "2" else WORKING, progress=progress))
