"""Converts version 1 of the state, which releases 0.1.0 and 0.2.0 wrote, as it is read.

Nothing else knows of the old forms. A field that they simply lacked needs nothing here: its record
gives it a default.
"""

import os
from typing import Any

from muxd.keeper.channel import Note
from muxd.settings import DEFAULTS, PREFIX_TABLE
from muxproto.commands.bindings import repeats

Entries = dict[str, Note]
# An old journal starts with the count of its bytes that have been written.
_JOURNAL_HEADER = 8
# How a binding said that its words were formats, or that only placeholders were filled in.
_FORMATS, _PLACEHOLDERS = 2, 1


def convert_entries(entries: Entries) -> list[str]:
    """For a state of version 1. Returns the keys that the keeper should drop in the end."""
    obsolete: list[str] = [key for key in ("config", "relayed_input") if key in entries]
    if "config" in entries and "settings" not in entries:
        entries["settings"] = entries["config"] | {"data": _settings(entries["config"]["data"])}
    for key, entry in entries.items():
        if key.startswith("input/") and not entries["server"]["data"].get("keeps_journals"):
            obsolete.append(key)  # 0.1.0 has run since, and has not kept it up
        elif key.startswith("input/") and entry["fds"]:
            written = int.from_bytes(os.pread(entry["fds"][0], _JOURNAL_HEADER, 0))
            os.lseek(entry["fds"][0], _JOURNAL_HEADER + written, os.SEEK_SET)
    return obsolete


def convert_record(key: str, data: Any) -> None:
    """This goes by the record's shape: a crash can fall between the rewriting of two entries."""
    if key in ("settings", "changes"):
        _convert_bindings(data)
    elif key.startswith("session/"):
        _convert_session(data)


def convert_handover(handover: dict[str, Any], relayed_input: dict[str, Any] | None) -> None:
    """How far each client's input had been taken was kept in one of two places."""
    intakes = (relayed_input or {}) | handover.get("intakes", {})
    handover["intakes"] = {id: state for id, state in intakes.items() if state}


def convert_checkpoint(checkpoint: dict[str, Any]) -> None:
    """Some settings stood apart. Mode 2027 was one, and is no longer a program's to set."""
    checkpoint["settings"] |= checkpoint.pop("newer_settings", {})
    checkpoint["settings"].pop("graphemes", None)


def _settings(config: dict[str, Any]) -> dict[str, Any]:
    """0.1.0 saved every setting in force, with the prefix's whole table of bindings."""
    options = {name: value for name, value in config.items() if name not in ("colors", "bindings")}
    unbound: dict[str, list[Any]] = {key: [[]] for key in DEFAULTS.table(PREFIX_TABLE)}
    bound = {key: [[line], _FORMATS, repeats(line)] for key, line in config["bindings"].items()}
    return {"options": options | config["colors"], "keys": {PREFIX_TABLE: unbound | bound}}


def _convert_bindings(config: dict[str, Any]) -> None:
    for table in config["keys"].values():
        for binding in table.values():
            if binding[1:2] == [_PLACEHOLDERS]:
                binding[1] = _FORMATS


def _convert_session(session: dict[str, Any]) -> None:
    session["clients"] += session.pop("disconnected_clients", [])
    for window in session["windows"]:
        window.setdefault("trail", session["trail"])
    for client in session["clients"]:
        if client["appearance"] and "theme" in client:
            client["appearance"].append(client.pop("theme"))
