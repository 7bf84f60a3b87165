"""Reads the marks that a shell puts round its prompts and commands. No I/O happens here.

Any program may print those of OSC 133, or of VS Code's OSC 633. muxd's own have the same letters,
and a token that shows who sent them:

    OSC 6973 ; TOKEN ; STATUS ; KIND ; DIRECTORY US LINE US NEXT

STATUS is that of the last command. With no KIND, it is an end if there is a STATUS, and else a
start. Only a start has what follows, in which US is the byte 0x1F. A byte that would end a field
is replaced by DEL. NEXT comes from bash alone, whose LINE is the last entry of its history as
`history` or `fc` lists it. If that is numbered below NEXT, it is an earlier line. A `+` comes
before it, or a `?` if bash keeps each line of a command as an entry of its own.
"""

import re
from typing import NamedTuple

from muxd.pane.pieces import Piece, PieceKind, osc_parts

PROMPT, PROMPT_END, START, END = "ABCD"

_PUBLIC = re.compile(r"([ABCD])(?:;(\d{1,9}))?(;.*)?", re.ASCII)
_OWN = re.compile(r"(\w*);(\d{0,3})(?:;([ABCD])(?:;(.*))?)?", re.ASCII | re.DOTALL)
_ENTRY = re.compile(r"([+?]) *(\d{1,18})(?:[ *] |\t[ *])(.*)", re.ASCII | re.DOTALL)
# The prompt for the rest of an unfinished line, and the one at the right edge.
_LESSER_PROMPT = re.compile(r";k=[scr]\b")


class Mark(NamedTuple):
    """One mark. `token` is None if it is not in muxd's own form."""

    kind: str
    status: int | None = None
    token: str | None = None
    cwd: str = ""
    line: str = ""
    is_certain: bool = True


def read_mark(piece: Piece) -> Mark | None:
    if piece.kind is PieceKind.OWN_MARK:
        if not (own := _OWN.fullmatch(piece.data.decode(errors="replace"))):
            return None
        token, status, kind, fields = own.groups("")
        mark = Mark(kind or (END if status else START), int(status) if status else None, token)
        match fields.replace("\r\n", "\n").split("\x1f"):  # the PTY has added the returns
            case [cwd, line]:
                return mark._replace(cwd=cwd, line=line)
            case [cwd, entry, next_number]:
                if not (found := _ENTRY.fullmatch(entry)):
                    return mark._replace(cwd=cwd, is_certain=False)
                is_new = next_number.isdecimal() and int(found[2]) >= int(next_number[:18])
                return mark._replace(cwd=cwd, line=found[3], is_certain=is_new and found[1] == "+")
        return mark
    public = _PUBLIC.fullmatch(osc_parts(piece.data)[1].decode(errors="replace"))
    if public is None or _LESSER_PROMPT.search(public[0]):
        return None
    return Mark(public[1], int(public[2]) if public[1] == END and public[2] else None)
