"""A command's result as people read it, wherever they typed the command."""

from __future__ import annotations

import time

from muxproto.text import printable, width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def report(command: str, args: dict[str, Any], value: Any) -> str:
    """Whole lines, or nothing. Text that came from programs or users is made printable."""
    if args.get("json"):
        import json

        return json.dumps(value, indent=2) + "\n"
    if args.get("mark"):
        return f"{value['mark']}\n"
    if command in _TABLES:
        return _table([_TABLES[command](row) for row in value])
    if command == "status":
        return _columns([[key, _cell(item)] for key, item in value.items()])
    if command == "upgrade":
        return f"upgraded to muxd {printable(value['version'])}, pid {value['pid']}\n"
    if command in _PRINTED:
        return _cell(value[_PRINTED[command]]) + "\n"
    return ""


def _session(row: dict[str, Any]) -> dict[str, Any]:
    exited = row["state"] == "exited"
    return {
        "name": row["name"],
        "size": _size(row),
        "windows": row["windows"],
        "clients": row["clients"],
        "state": f"exited ({row['exit_status']})" if exited else row["state"],
        "created": time.strftime("%Y-%m-%d %H:%M", time.localtime(row["created"])),
    }


def _client(row: dict[str, Any]) -> dict[str, Any]:
    names = ("active", "read_only", "view", "lag", "skips")
    where = {"terminal": row["terminal"], "session": row["session"], "size": _size(row)}
    return where | {name: row[name] for name in names}


def _pane(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": row["id"],
        "target": f"{row['session']}:{row['window']}.{row['index']}",
        "size": _size(row),
        "pid": row["pid"],
        "in": row["bytes_in"],
        "out": row["bytes_out"],
        "unread": f"{row['input_unread_seconds']:.0f}s" if row["input_unread_seconds"] else None,
        "published": row["published"],
        "cwd": row["cwd"],
        "window": row["window_name"],
        "command": row.get("command"),  # a server of version 0.1.0 gives none
        "title": row["title"],
    }


_TABLES = {"list": _session, "clients": _client, "panes": _pane}
# The commands that print one value, and its key in their result.
_PRINTED = {"new": "session", "split": "pane", "window": "pane", "publish": "path"}


def _size(row: dict[str, Any]) -> str:
    return f"{row['cols']}x{row['rows']}{' pinned' if row.get('pinned') else ''}"


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None or value == "" else printable(str(value))


def _table(rows: list[dict[str, Any]]) -> str:
    if not rows:
        return ""
    heading = [name.upper().replace("_", "-") for name in rows[0]]
    return _columns([heading, *([_cell(value) for value in row.values()] for row in rows)])


def _columns(rows: list[list[str]]) -> str:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        for row in rows
    )
    return "".join(f"{line.rstrip()}\n" for line in lines)
