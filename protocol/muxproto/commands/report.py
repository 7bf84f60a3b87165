"""A command's result as people read it, wherever they typed the command."""

from __future__ import annotations

from muxproto.commands.parsing import find
from muxproto.text import date_and_time, duration, exact_duration, printable, width
from muxproto.wire.errors import ProtocolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# The exceptions that a result of the wrong shape can cause.
MALFORMED = (TypeError, LookupError, AttributeError, ValueError, OverflowError, RecursionError)
_MOST_HINTED = 8


def malformed_answer(command: str, error: Exception) -> ProtocolError:
    return ProtocolError(f"the server's answer to {command} is malformed ({type(error).__name__})")


def exit_status(command: str, value: Any) -> int | None:
    """None for a kept run that has not ended."""
    has_status = command in ("run", "wait", "shell", "popup", "tmux", "output")
    status = value.get("exit_status" if command == "output" else "status", 0) if has_status else 0
    return None if status is None else int(status)


def report(command: str, args: dict[str, Any], value: Any) -> str:
    """Whole lines, or nothing. All text is made printable, since none of it can be trusted."""
    try:
        return _report(command, args, value)
    except (*MALFORMED, OSError) as error:  # the last is for a time that is out of range
        raise malformed_answer(command, error) from None


def _report(command: str, args: dict[str, Any], value: Any) -> str:
    if args.get("json"):
        import json

        return json.dumps(value, indent=2) + "\n"
    if args.get("mark"):
        return f"{_cell(value['mark'])}\n"
    if command in _TABLES and args.get("format") is not None:
        return "".join(f"{_text(row['formatted'])}\n" for row in value)
    if command == "format":
        return f"{_text(value['text'])}\n"
    if command == "get" and len(value) == 1:
        return f"{_text(value[0]['value'])}\n"
    if command == "messages":
        return "".join(f"{printable(line)}\n" for line in value)
    if command == "env":
        lines = (f"-{name}" if text is None else f"{name}={text}" for name, text in value.items())
        return "".join(f"{printable(line)}\n" for line in lines)
    if command in ("restore", "up"):
        return "".join(f"{printable(name)}\n" for name in value["sessions"])
    if command in ("log", "search"):
        return _table(list(map(_logged, value))) if command == "log" else _matches(value)
    if args.get("wait") is not None:
        return _text(value["text"]) + "\n" * (value["text"][-1:] not in ("", "\n"))
    if command == "wait" and args.get("all"):
        return f"{_cell(value['host'] or 'local')} {_cell(value['pane'])}\n"
    if command == "list" and args.get("all"):
        return _of_all_hosts(value, bool(args.get("saved")))
    if args.get("saved"):
        return _table(list(map(_saved, value)))
    if command == "panes":
        has_names = any(row.get("name") for row in value)
        names = ({"name": row["name"]} if has_names else None for row in value)
        return _table(
            [_host(row) | _pane(row, name) for row, name in zip(value, names, strict=True)]
        )
    if command in _TABLES:
        return _table([_TABLES[command](row) for row in value])
    if command == "status":
        return _columns([[_cell(key), _cell(item)] for key, item in value.items()])
    if command == "upgrade":
        return f"upgraded to muxd {printable(value['version'])}, pid {_cell(value['pid'])}\n"
    return f"{_cell(value[key])}\n" if (key := find(command).prints) and value is not None else ""


def _session(row: dict[str, Any]) -> dict[str, Any]:
    exited = row["state"] == "exited"
    status = row["exit_status"] if exited else None
    return {
        "name": row["name"],
        "size": _size(row),
        "windows": row["windows"],
        "clients": row["clients"],
        "state": f"exited ({'unknown' if status is None else status})" if exited else row["state"],
        "created": date_and_time(row["created"]),
        **_status(row),
    }


def _of_all_hosts(rows: list[dict[str, Any]], only_saved: bool) -> str:
    """A host that did not answer has its error in the last column."""
    names = ["name", "windows", "panes", "state", "saved", "age"]
    if not only_saved:
        names = ["name", "size", "windows", "clients", "state", "created", *_status({})]

    def shown(row: dict[str, Any]) -> dict[str, Any]:
        if "error" in row:
            return {"state": row["state"], names[-1]: row["error"]}
        return _saved(row) if "saved_at" in row else _session(row)

    return _table([_host(row) | {name: shown(row).get(name) for name in names} for row in rows])


def _host(row: dict[str, Any]) -> dict[str, Any]:
    """The first column, in a list of several hosts."""
    return {"host": row["host"] or "local"} if "host" in row else {}


def _logged(row: dict[str, Any]) -> dict[str, Any]:
    is_running = row["seconds"] is None
    return {
        **_host(row),
        **_only("id", "session", "pane")(row),
        "started": date_and_time(row["started"]),
        "took": None if is_running else exact_duration(row["seconds"]),
        "status": "running" if is_running else row["status"],
        **_only("cwd")(row),
        "command": row["command"] and row["command"].replace("\n", " ↵ "),
    }


def _matches(rows: list[dict[str, Any]]) -> str:
    """Only what precedes the text is lined up, since one line may be thousands of columns long."""
    places = [
        ([_cell(row["host"] or "local")] if "host" in row else [])
        + [_cell(row[name]) for name in ("session", "pane", "line")]
        for row in rows
    ]
    return "".join(
        f"{place}  {printable(row['text'])}\n"
        for place, row in zip(_padded(places), rows, strict=True)
    )


def saved_sessions_hint(names: Iterable[str]) -> list[str]:
    """One line, or none if there are no names."""
    ordered = sorted(names)
    first, more = ordered[:_MOST_HINTED], ordered[_MOST_HINTED:]
    listed = printable(", ".join(first)) + (f" and {len(more)} more" if more else "")
    return [f"saved sessions: {listed}; 'muxctl restore NAME' brings one back"] if first else []


def _saved(row: dict[str, Any]) -> dict[str, Any]:
    times = {"saved": date_and_time(row["saved_at"]), "age": duration(row["age"])}
    return _only("name", "windows", "panes", "state")(row) | times


def _status(row: dict[str, Any]) -> dict[str, Any]:
    """The program's state and message, which a host that did not answer lacks."""
    return {name: row.get(name) for name in ("program_state", "program_message")}


def _client(row: dict[str, Any]) -> dict[str, Any]:
    where = {"terminal": row["terminal"], "session": row["session"], "size": _size(row)}
    return where | _only("active", "read_only", "view", "lag", "skips")(row)


def _pane(row: dict[str, Any], name: dict[str, Any] | None = None) -> dict[str, Any]:
    return {
        "id": row["id"],
        "target": f"{row['session']}:{row['window']}.{row['index']}",
        **(name or {}),
        "size": _size(row),
        "pid": row["pid"],
        "in": row["bytes_in"],
        "out": row["bytes_out"],
        "unread": f"{row['input_unread_seconds']:.0f}s" if row["input_unread_seconds"] else None,
        "published": row["published"],
        "cwd": row["cwd"],
        "window": row["window_name"],
        "command": row["command"],
        "title": row["title"],
        **_status(row),
    }


def _window(row: dict[str, Any]) -> dict[str, Any]:
    place = {"id": row["id"], "target": f"{row['session']}:{row['index']}", "size": _size(row)}
    return place | _only("panes", "current", "name")(row) | _status(row)


def _share(row: dict[str, Any]) -> dict[str, Any]:
    guests = "; ".join(guest["name"] for guest in row["guests"])
    return _only("id", "session", "write")(row) | {
        "expires": date_and_time(row["expires"]),
        "guests": guests,
    }


def _login(row: dict[str, Any]) -> dict[str, Any]:
    times = {name: date_and_time(row[name]) for name in ("created", "used")}
    return {"id": row["id"], **times, "browser": row["browser"]}


def _only(*names: str) -> Callable[[dict[str, Any]], dict[str, Any]]:
    return lambda row: {name: row[name] for name in names}


_TABLES = {
    "list": _session,
    "clients": _client,
    "windows": _window,
    "panes": _pane,
    "buffers": _only("name", "size", "sample"),
    "get": _only("name", "set_on", "value"),
    "hooks": _only("event", "description"),
    "shares": _share,
    "web-logins": _login,
}


def _size(row: dict[str, Any]) -> str:
    kind = next((f" {word}" for word in ("pinned", "hidden", "floating") if row.get(word)), "")
    return f"{row['cols']}x{row['rows']}{kind}"


def _text(text: str) -> str:
    """Printable, but with its tabs and line ends, by which scripts part their fields."""
    return "".join(each if each in "\t\n" else printable(each) for each in text)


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
    return "".join(f"{line.rstrip()}\n" for line in _padded(rows))


def _padded(rows: list[list[str]]) -> list[str]:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        for row in rows
    ]
