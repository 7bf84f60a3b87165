"""Converts the state that earlier releases wrote, as it is read.

Nothing else knows of the old forms. A field that they simply lacked needs nothing here, since it
has a default. Each step goes by an entry's shape, because a crash can fall between the rewriting of
two entries.
"""

import os
import time
import zlib
from typing import Any, NamedTuple

from muxd.base import compression
from muxd.base.channel import Note, close_all
from muxd.config.migrations import convert_options
from muxd.model.grants import OWNER, READ_ONLY
from muxd.recovery.format import change_key, write_file
from muxd.settings import DEFAULTS, PREFIX_TABLE, Config
from muxproto.commands.bindings import repeats

Entries = dict[str, Note]

# An old journal starts with the count of its bytes that have been written.
_JOURNAL_HEADER = 8
# How a binding said that its words were formats, or that only placeholders were filled in.
_FORMATS = 2
_PLACEHOLDERS = 1
# These were always loaded, so any of them may have state.
_FEATURES = ["channels", "consoles", "events", "pipes", "recording", "scripting"]
# A popup had one list for what is now its `Floating` and its `Modality`.
_POPUP_SHAPE = (
    *("size", "title", "border", "at", "stays", "stays_on_failure", "closes_on_any_key"),
    *("prefix_is_plain", "lines", "style", "border_style"),
)


class Conversion(NamedTuple):
    """The keys of the entries that the keeper lacks, and of those that it should drop."""

    added: list[str]
    dropped: list[str]


def convert(entries: Entries, handover: dict[str, Any]) -> Conversion:
    """From version 1, the only other that was released. It changes both in place."""
    before = entries.copy()
    _convert_input_and_bindings(entries, handover)
    _split_up_settings(entries)
    _convert_popups(entries)
    for key in before.keys() - entries.keys():
        close_all(before[key]["fds"])
    return Conversion([*entries.keys() - before.keys()], [*before.keys() - entries.keys()])


def _add(entries: Entries, key: str, data: object, *fds: int) -> None:
    entries.setdefault(key, {"data": data, "fds": list(fds), "lost_fds": False})


def _take(entries: Entries, key: str) -> Any:
    return entries.pop(key, {}).get("data")


def _convert_input_and_bindings(entries: Entries, handover: dict[str, Any]) -> None:
    if config := _take(entries, "config"):
        _add(entries, "settings", _settings(config))
    # How far each client's input had been taken was kept in one of two places.
    intakes = (_take(entries, "relayed_input") or {}) | handover.get("intakes", {})
    for client, state in intakes.items():
        if state:
            _add(entries, f"ledger/{client}", state)
    for key, entry in list(entries.items()):
        if key in ("settings", "changes"):
            _convert_bindings(entry["data"])
        elif key.startswith("session/"):
            _convert_session(entry["data"])
        elif key.startswith("input/") and not entries["server"]["data"].get("keeps_journals"):
            del entries[key]  # 0.1.0 has run since, and has not kept it up
        elif key.startswith("input/") and entry["fds"]:
            written = int.from_bytes(os.pread(entry["fds"][0], _JOURNAL_HEADER, 0))
            os.lseek(entry["fds"][0], _JOURNAL_HEADER + written, os.SEEK_SET)
    if (copied := handover.get("paste_buffer")) and not any("buffer/" in key for key in entries):
        with write_file(["buffer0", 0, int(time.time()), True, copied]) as file:
            _add(entries, "buffer/0", os.urandom(8), os.dup(file.fileno()))


def _split_up_settings(entries: Entries) -> None:
    server = entries["server"]["data"]
    _add(entries, "features", _FEATURES)
    _add(entries, "statuses", server.get("statuses", {}))
    _add(entries, "channels", server.get("channels", {}))
    for key, entry in entries.items():
        if key.startswith("session/") and "panes" not in entry["data"]:
            _rename_fields(entry["data"])
    if "settings" in entries:
        convert_options(entries["settings"]["data"]["options"])
    if changes := _take(entries, "changes"):
        convert_options(changes["options"])
        for section, name, value in Config(**changes).settings():
            _add(entries, change_key(section, name), [section, name, value])


def _convert_popups(entries: Entries) -> None:
    sessions = (entry["data"] for key, entry in entries.items() if key.startswith("session/"))
    for client in (client for session in sessions for client in session["clients"]):
        if len(client.get("popup") or ()) == 2:
            pane, shape = client["popup"]
            fields = dict(zip(_POPUP_SHAPE, shape, strict=False))
            client["popup"] = [pane, fields, fields]


def _rename_fields(session: dict[str, Any]) -> None:
    session["panes"] = [[pane, {"options": own}] for pane, own in session.get("pane_options", [])]
    for window in session["windows"]:
        window["last_layout"] = window["preset"]
    for holder in (session, *session["windows"], *(pane for _, pane in session["panes"])):
        convert_options(holder.get("options", {}))
    for client in session["clients"]:
        client["grant"] = READ_ONLY if client["read_only"] else OWNER


def convert_checkpoint(checkpoint: dict[str, Any]) -> None:
    """Merges `newer_settings` in, and drops mode 2027, which programs can no longer set.

    The snapshot used to be compressed by zlib.
    """
    if (snapshot := checkpoint["snapshot"]) and not snapshot.startswith(compression.MAGIC):
        checkpoint["snapshot"] = compression.compress(zlib.decompress(snapshot), 1)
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
