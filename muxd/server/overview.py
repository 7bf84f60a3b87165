"""The overview: every session's panes in one list, the most urgent first."""

import math
import time

from muxd.keys.actions import Run
from muxd.keys.chooser import Choice, Chooser
from muxd.pane.pane import Pane
from muxd.session.model import Size
from muxd.session.registry import Registry
from muxd.settings import NOTHING, Binding
from muxd.view.attention import SIGNS
from muxd.view.scene import Look, Sheet
from muxproto.text import duration, unit_of, width

_LONGEST_COLUMN = 24


class Overview(Chooser):
    """A chooser whose rows follow the panes' states, and the clock."""

    def __init__(self, registry: Registry) -> None:
        self._panes = panes = _Panes(registry)
        super().__init__("panes", panes, panes()[0].id)

    def sheet(self, size: Size, look: Look) -> Sheet:
        return super().sheet(size, look)._replace(due=self._panes.due)


class _Panes:
    """The panes as choices. `due` is the monotonic time at which an age next changes."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self.due = registry, 0.0
        self._made_from: object = None
        self._choices: list[Choice] = []

    def __call__(self) -> list[Choice]:
        registry, now = self._registry, time.time()
        made_from = (registry.revision, [pane.status for pane in registry.windows])
        if made_from != self._made_from or time.monotonic() >= self.due:
            panes = sorted(registry.windows, key=lambda pane: pane.status.rank)
            ages = [now - pane.status.since for pane in panes]
            targets = list(map(registry.target_of, panes))
            rows = _aligned(list(map(self._cells, panes, targets, ages)))
            self._choices = list(map(self._choice, panes, targets, rows))
            self._made_from = made_from
            steps = (unit_of(age)[0] - age % unit_of(age)[0] for age in ages)
            self.due = time.monotonic() + math.ceil(min(steps, default=1))
        return self._choices

    def _cells(self, pane: Pane, target: str, age: float) -> list[str]:
        state, message, progress, _ = pane.status
        name = self._registry.windows[pane].name or pane.command
        return [
            f"{SIGNS[state]} {state}",
            f"{duration(age):>3}",
            target,
            name[:_LONGEST_COLUMN],
            "" if progress is None else f"{progress:>3}%",
            message,
        ]

    def _choice(self, pane: Pane, target: str, text: str) -> Choice:
        """There is no going to a session that has exited, so its last screen is shown instead."""
        choice = Choice(pane.id, text, ["switch", pane.id], ["kill", pane.id], (), target, pane.id)
        if self._registry.session_of(pane).exit_status is None:
            return choice
        lines = (f"capture {pane.id}", f"state idle --target {pane.id}")
        return choice._replace(run=Run(Binding(lines, NOTHING)))


def _aligned(rows: list[list[str]]) -> list[str]:
    """A column that is empty in every row is left out."""
    widths = [min(max(map(width, column)), _LONGEST_COLUMN) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (room - width(cell))
            for cell, room in zip(row, widths, strict=True)
            if room
        ).rstrip()
        for row in rows
    ]
