"""Makes a pane again from its PTY, its ring and its checkpoint."""

import os
import signal
import termios
from contextlib import suppress
from typing import NamedTuple

from muxd.base.channel import close_all
from muxd.base.log import log
from muxd.base.records import decode
from muxd.model.registry import Registry
from muxd.model.rules import DEFAULT_SIZE
from muxd.pane.checkpoint import Essentials, SizeChange, catch_up
from muxd.pane.evidence import Evidence
from muxd.pane.pane import Pane
from muxd.pane.program import Origin, Program
from muxd.pane.ring import Ring
from muxd.process.entry_copies import program_key
from muxd.process.keeper_link import KeeperLink
from muxd.process.pane_entries import drop_entries, new_ring
from muxd.recovery.inherited import InheritedState
from muxd.recovery.logs import SavedLogs, forget_places
from muxd.recovery.screens import PaneRecord, ProgramRecord, Saved, Screens
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once
from muxproto.commands.option import ANY_NUMBER

_OUTRUN = "the server restarted during a flood: some earlier output is missing"
_LEFT_OUT = "some output crashed the screen and was left out; the program is unharmed"
_CLEANED = "the server restarted and lost this screen; the program is unharmed"
# A SIGKILL during a replay may come from outside, so it takes this many to blame the pane.
_KILLS_TO_BLAME = 3


class Replaying(NamedTuple):
    """The entry `replaying`: the pane whose output is being replayed, and which try this is."""

    number: int
    tries: int


class PaneRecovery:
    """Rebuilds an earlier server's panes. `notices` is for those whose screen is not exact."""

    def __init__(
        self,
        inherited: InheritedState,
        registry: Registry,
        keeper: KeeperLink,
        screens: Screens,
        logs: SavedLogs,
    ) -> None:
        self._inherited = inherited
        self._registry = registry
        self._keeper = keeper
        self._screens = screens
        self._logs = logs
        self.notices: dict[Pane, str] = {}

    def recover(self) -> dict[int, Pane]:
        """The keeper is told which pane is being replayed, in case that kills this server.

        The next server then tries that pane's output before it replays it. If that kills it too,
        the pane gets a clean screen.
        """
        inherited = self._inherited
        panes = {}
        blamed, tries = None, 0
        if inherited.data("replaying"):
            blamed, tries = inherited.record("replaying", Replaying)
        crashes = tries - (_KILLS_TO_BLAME - 1) * inherited.after_sigkill
        for number in sorted({*inherited.numbers("pty"), *inherited.numbers("pane")}):
            if (program := self._program(number)) is None:
                drop_entries(self._keeper, number)
                self._logs.forget(number)
                continue
            ring = self._ring(number)
            pane = None
            is_blamed = number == blamed
            if is_blamed and crashes > 1:
                log(f"replaying %{number} crashed the last server, so it gets a clean screen")
            else:
                self._keeper.put("replaying", Replaying(number, tries + 1 if is_blamed else 1))
                self._keeper.flush()
                with inherited.tolerating(f"the screen of %{number}"):
                    pane = self._replayed(number, program, ring, is_blamed and crashes > 0)
            panes[number] = pane or self._clean(number, program, ring, is_blamed)
            with inherited.tolerating(f"the command of %{number}"):
                if inherited.data(f"origin/{number}"):
                    panes[number].origin = inherited.record(f"origin/{number}", Origin)
            with inherited.tolerating(f"the status of %{number}"):
                if inherited.data(f"status/{number}"):
                    panes[number].evidence = inherited.record(f"status/{number}", Evidence)
        self._keeper.drop("replaying")
        if any(key.startswith("image") for key in inherited.entries):
            self._screens.images.drop_unused(inherited)
        return panes

    def _program(self, number: int) -> Program | None:
        inherited = self._inherited
        if fds := inherited.take_fds(key := program_key(number)):
            # The keeper wrote this itself, so it is good whatever else is not.
            saved = decode(ProgramRecord, inherited.entries[key]["data"])
            return _program_of(saved, fds[0])
        with inherited.tolerating(f"the record of %{number}"):
            saved = inherited.record(f"pane/{number}", PaneRecord)["program"]
            if saved["status"] is not None:
                return _program_of(saved, None)
        return None

    def _ring(self, number: int) -> Ring:
        fds = self._inherited.take_fds(f"ring/{number}")
        try:
            with self._inherited.tolerating(f"the ring of %{number}"):
                return Ring(fds[0])
        finally:
            close_all(fds)
        return new_ring(self._keeper, number, self._registry.option("ring"))

    def _replayed(self, number: int, program: Program, ring: Ring, is_blamed: bool) -> Pane:
        # Its session's own limit is not known yet, and is applied once it is.
        history = ANY_NUMBER[-1]
        inherited = self._inherited
        sizes = [SizeChange(0, 0, *_size_of(program))]
        known = Essentials(modes=b"", served=[], titles=[])
        opened = None
        is_suspect = is_blamed
        if inherited.data(f"pane/{number}"):
            known = record = inherited.record(f"pane/{number}", PaneRecord)
            sizes = record["sizes"]
            is_suspect = is_blamed or record.get("is_suspect", False)
        with inherited.tolerating(f"the checkpoint of %{number}"):
            opened = inherited.checkpoint(number)
        if opened:
            screen, offset, serial = opened.loaded.screen(history), opened.offset, opened.resizes
        else:  # everything is replayed, from the pane's first size
            screen, offset, serial = Screen.blank(sizes[0].cols, sizes[0].rows, history), 0, 0
        pane = Pane(number, program, ring, screen, self._registry.events)
        pane.output.is_suspect = is_suspect
        pane.output.is_after_lost_image = known.get("is_mid_image") is True
        screen.keeps_blank_rows = self._registry.option("tmux")
        if is_blamed:
            self.notices[pane] = _LEFT_OUT
        with inherited.tolerating(f"the log of %{number}"):
            self._logs.load(pane)
        steps = self._logs.replay_steps(pane, offset, sizes)
        if inherited.data(f"images/{number}"):
            with inherited.tolerating(f"the images of %{number}"):
                steps.append(self._screens.images.inherit(inherited, pane))
        since = [size for size in sizes if size.serial > serial]
        if not catch_up(pane, offset, since, known, steps):
            forget_places(pane)
            self.notices[pane] = _OUTRUN
        pane.caught_up()
        self._screens.watch(pane, Saved(sizes, offset))
        return pane

    def _clean(self, number: int, program: Program, ring: Ring, is_blamed: bool) -> Pane:
        screen = Screen.blank(*_size_of(program), self._registry.option("history"))
        pane = Pane(number, program, ring, screen, self._registry.events)
        serial = 0
        pane.output.is_suspect = is_blamed
        with self._inherited.tolerating(f"the modes of %{number}"):
            record = self._inherited.record(f"pane/{number}", PaneRecord)
            serial = record["sizes"][-1].serial
            pane.output.replay(record["modes"])
        with self._inherited.tolerating(f"the log of %{number}"):
            self._logs.load(pane)
        forget_places(pane)
        pane.caught_up()
        self._screens.watch(pane, Saved([SizeChange(serial, ring.end, *pane.size)]))
        at_once(self._screens.save(pane))  # so that nobody replays that output again
        self.notices[pane] = _CLEANED
        return pane


def explain(pane: Pane, notice: str) -> None:
    """A full-screen program is asked to draw itself again; anywhere else a line is printed."""
    if not pane.screen.alternate:
        pane.notice(f"[muxd] {notice}")
    elif pane.program.status is None:
        with suppress(OSError):
            os.killpg(pane.program.foreground_pid(), signal.SIGWINCH)


def _program_of(saved: ProgramRecord, master: int | None) -> Program:
    return Program(
        saved["pid"], saved["tty"], master, saved["status"], signal=saved.get("signal", 0)
    )


def _size_of(program: Program) -> tuple[int, int]:
    rows, cols = (0, 0) if program.master is None else termios.tcgetwinsize(program.master)
    return (cols, rows) if 0 < min(cols, rows) <= max(cols, rows) <= 1000 else DEFAULT_SIZE
