"""Finds the user's config and saves, though whoever started the server did not name their folders.

An editor or an agent's host may start muxd with little more than HOME and PATH. So an XDG variable
that the server lacks is taken from the user: from a terminal that attaches, from `restore`, and
from `reload`. A script that sets one for its own ends, and makes a session, changes nothing.
"""

import os
from typing import TypedDict

from muxd import config
from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.features.workspaces.saves import Saves
from muxd.frontends.start_up import StartUp
from muxd.model.grants import OWNER
from muxd.operations import configuring
from muxd.operations.call import Call
from muxd.recovery.store import StateStore
from muxproto.files.reading import usual_config
from muxproto.text import printable
from muxproto.wire.errors import MuxError

_ENTRY = "folders"
_CONFIG = b"XDG_CONFIG_HOME"
_STATE = b"XDG_STATE_HOME"


class FoldersRecord(TypedDict):
    """The entry `folders`: the variables that were taken, and whether a terminal has come."""

    taken: dict[bytes, bytes]
    is_settled: bool


def inherit_folders(store: StateStore) -> FoldersRecord:
    """Call this before anything is read from those folders."""
    record = store.entry(_ENTRY, FoldersRecord).load(FoldersRecord(taken={}, is_settled=False))
    os.environb.update(record["taken"])
    return record


class Folders:
    """Adopts the XDG folders of the user's callers."""

    def __init__(
        self, store: StateStore, info: ServerInfo, saves: Saves, start_up: StartUp
    ) -> None:
        self._record = inherit_folders(store)
        self._entry = store.entry(_ENTRY, FoldersRecord)
        self._info = info
        self._saves = saves
        self._start_up = start_up

    async def admit(self, call: Call, takes_folders: bool) -> None:
        await self._start_up.admit(call)
        if takes_folders:
            await self.follow(call)
        await self._saves.until_loaded()

    async def follow(self, call: Call) -> None:
        """For a caller that is about to attach or restore. It replaces no config that is in use."""
        if self._start_up.is_from_inside(call) or call.grant != OWNER:
            return
        await self._take_saves(call)
        tmux_files = self._start_up.files()
        if not os.path.exists(usual_config()) and self._take_config(call):
            self._read_config(call)
            if self._start_up.files() != tmux_files:
                await self._start_up.load_for_next_client()

    async def follow_for_reload(self, call: Call) -> None:
        await self._take_saves(call)
        self._take_config(call)

    async def _take_saves(self, call: Call) -> None:
        """Adopt the caller's state folder. The first caller with a terminal settles it."""
        if call.is_remote or self._record["is_settled"]:
            return
        self._record["is_settled"] = bool(call.caller.terminal_id)
        has_moved = self._take(_STATE, call.caller.env.get(_STATE, b""))
        self._entry.save(self._record)
        if has_moved:
            await self._saves.move()

    def _take_config(self, call: Call) -> bool:
        """Adopt the caller's config folder, unless it lacks a config and the server's has one."""
        ours, theirs = usual_config(), _config_of(call)
        has_one = os.path.exists(theirs) or (
            _CONFIG in call.caller.env and not os.path.exists(ours)
        )
        if self._info.config_path or theirs in ("", ours) or not has_one:
            return False
        return self._take(_CONFIG, os.fsencode(os.path.dirname(os.path.dirname(theirs))))

    def config_warning(self, call: Call) -> list[str]:
        """Nothing, unless the caller has a config that the server does not use."""
        ours, theirs = usual_config(), _config_of(call)
        is_other = os.path.exists(theirs) and os.path.realpath(theirs) != os.path.realpath(ours)
        if self._info.config_path or not is_other:
            return []
        return [printable(f"the server uses the config {ours}, and not {theirs}")]

    def _take(self, variable: bytes, folder: bytes) -> bool:
        """Returns whether it was set. A variable that the server was started with is kept."""
        is_given = os.path.isabs(os.environb.get(variable, b""))
        if (is_given and variable not in self._record["taken"]) or not os.path.isabs(folder):
            return False
        os.environb[variable] = self._record["taken"][variable] = folder
        self._entry.save(self._record)
        log(printable(b"%s is now %s" % (variable, folder)))
        return True

    def _read_config(self, call: Call) -> None:
        """Keeps what commands have set. A mistake in the file is only a warning."""
        registry = call.registry
        try:
            from_file = config.load_for_server(self._info)
        except MuxError as error:
            self._start_up.warn_next_client([str(error)])
        else:
            configuring.configure(registry, from_file, registry.changes)


def _config_of(call: Call) -> str:
    """The caller's config path. Empty if it has no HOME, or is on another machine."""
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in call.caller.env.items()}
    return usual_config(env) if "HOME" in env and not call.is_remote else ""
