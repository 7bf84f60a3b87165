"""Gives the keeper each pane's log of commands, and takes it back after a crash or an upgrade.

The entry `shell/N` has what the log knows of pane N's shell. Its commands are in `log/N/B`, a block
of a few in each, so that one more command costs the same however many there are.
"""

from collections import defaultdict
from typing import NamedTuple

from muxd.model.events import PaneFreed, PaneListed, ProgramStarted
from muxd.model.registry import Registry
from muxd.pane.checkpoint import ReplayStep, SizeChange
from muxd.pane.command_log import LoggedCommand, ShellState, Unread, command_ids
from muxd.pane.events import LogChanged
from muxd.pane.pane import Pane
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxd.screen.numbering import Anchor

_BLOCK = 8
# Lines after a gap in a replay are numbered this far past those before it.
_GAP = 1 << 32


class _Header(NamedTuple):
    """The entry `shell/N`."""

    shell: ShellState
    unread: Unread


class SavedLogs:
    """Saves every change at once. `PaneRecovery` calls the two methods that bring a log back."""

    def __init__(self, registry: Registry, keeper: KeeperLink, inherited: InheritedState) -> None:
        self._registry = registry
        self._keeper = keeper
        self._inherited = inherited
        self._blocks: defaultdict[int, set[int]] = defaultdict(set)
        for key in inherited.entries:
            if key.startswith("log/"):
                _, number, block = key.split("/")
                self._blocks[int(number)].add(int(block))
        with inherited.tolerating("the count of commands"):
            if inherited.data("command_ids"):
                command_ids.last = inherited.record("command_ids", int)
            for pane, blocks in self._blocks.items():
                newest = inherited.record(f"log/{pane}/{max(blocks)}", list[LoggedCommand])
                command_ids.last = max([command_ids.last, *(each.id for each in newest)])
        registry.events.subscribe(LogChanged, self._log_changed)
        registry.events.subscribe(ProgramStarted, lambda event: self.save(event.pane))
        registry.events.subscribe(PaneListed, self._pane_listed)
        registry.events.subscribe(PaneFreed, lambda event: self.forget(event.pane.number))

    def _log_changed(self, event: LogChanged) -> None:
        if pane := self._registry.panes.get(event.pane):
            self.save(pane)

    def _pane_listed(self, event: PaneListed) -> None:
        if event.pane.log.unsaved:  # it has been restored from the disk
            self.save(event.pane)

    def save(self, pane: Pane) -> None:
        log, blocks = pane.log, self._blocks[pane.number]
        self._keeper.put(f"shell/{pane.number}", (vars(log.shell), vars(log.unread)))
        if not log.unsaved:
            return
        first = log.commands[0].index
        for block in {index // _BLOCK for index in log.unsaved if index >= first}:
            places = range(max(block * _BLOCK - first, 0), (block + 1) * _BLOCK - first)
            commands = [vars(log.commands[at]) for at in places if at < len(log.commands)]
            self._keeper.put(f"log/{pane.number}/{block}", commands)
            blocks.add(block)
        log.unsaved.clear()
        for block in [each for each in blocks if each < first // _BLOCK]:
            blocks.remove(block)
            self._keeper.drop(f"log/{pane.number}/{block}")

    def forget(self, number: int) -> None:
        # The ids in the other logs do not show that those of this one have been used.
        self._keeper.put("command_ids", command_ids.last)
        for block in self._blocks.pop(number, ()):
            self._keeper.drop(f"log/{number}/{block}")

    def load(self, pane: Pane) -> None:
        inherited, log = self._inherited, pane.log
        if inherited.data(f"shell/{pane.number}"):
            log.shell, log.unread = inherited.record(f"shell/{pane.number}", _Header)
        for block in sorted(self._blocks.get(pane.number, ())):
            log.commands += inherited.record(f"log/{pane.number}/{block}", list[LoggedCommand])
        log.running += (each for each in log.commands if each.is_running)
        # A run that has yet to start is expected again only if its server has handed it over.
        tokens = {each.token for each in log.running}
        log.shell.runs = {token: line for token, line in log.shell.runs.items() if token in tokens}

    def replay_steps(
        self, pane: Pane, checkpoint: int, sizes: list[SizeChange]
    ) -> list[ReplayStep]:
        """Lines that came after the checkpoint must get the numbers that the log knows them by."""
        screen = pane.screen
        offset, line = pane.log.shell.measured or (-1, 0)

        def renumber(is_exact: bool) -> None:
            if is_exact and not screen.alternate:
                screen.renumber(screen.history + screen.cursor[1], line)

        resizes = max((each.serial for each in sizes if each.offset < offset), default=0)
        return [ReplayStep(offset, resizes, renumber)] if offset > checkpoint else []


def forget_places(pane: Pane) -> None:
    """The screen has not come back as it was, so none of the log's lines can be found on it."""
    if measured := pane.log.shell.measured:
        screen = pane.screen
        screen.anchor = Anchor(screen.scrolled, measured[1] + _GAP)
        pane.log.shell.measured = pane.ring.end, screen.anchor.line + screen.cursor[1]
