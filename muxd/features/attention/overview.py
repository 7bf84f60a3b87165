"""The overview: every session's panes in one list, the most urgent first."""

import math
import time

from muxd.input.actions import Run
from muxd.input.chooser import Chooser
from muxd.model.objects import Size
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxd.pane.question import question_id
from muxd.settings import NOTHING, Binding
from muxd.view.scene import Look, Sheet
from muxproto.text import unit_of
from muxproto.ui.entries import aligned, state_cells, with_reply
from muxproto.ui.listing import Choice, Listing


class Overview(Chooser):
    """A chooser whose rows follow the panes' states, and the clock."""

    def __init__(self, registry: Registry) -> None:
        self._panes = panes = _Panes(registry)
        super().__init__(Listing("panes", panes, panes()[0].id))

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        sheets = super().sheets(size, look)
        look.changes_at(self._panes.due)
        return sheets


class _Panes:
    """The panes as choices. `due` is the monotonic time at which an age next changes."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.due = 0.0
        self._made_from: object = None
        self._choices: list[Choice] = []

    def __call__(self) -> list[Choice]:
        registry = self._registry
        now = time.time()
        made_from = (registry.revision, [(p.status, question_id(p)) for p in registry.windows])
        if made_from != self._made_from or time.monotonic() >= self.due:
            panes = sorted(registry.windows, key=lambda pane: pane.status.rank)
            ages = [now - pane.status.since for pane in panes]
            targets = list(map(registry.target_of, panes))
            rows = aligned(list(map(self._cells, panes, targets, ages)))
            self._choices = list(map(self._choice, panes, rows))
            self._made_from = made_from
            steps = (unit_of(age)[0] - age % unit_of(age)[0] for age in ages)
            self.due = time.monotonic() + math.ceil(min(steps, default=1))
        return self._choices

    def _choice(self, pane: Pane, text: str) -> Choice:
        choice = pane_choice(self._registry, pane, text)
        return with_reply(choice, pane.id, question_id(pane), pane.status.message)

    def _cells(self, pane: Pane, target: str, age: float) -> list[str]:
        state, message, progress, *_ = pane.status
        name = pane.name or self._registry.windows[pane].name or pane.command
        return state_cells(pane.status.sign, state, age, target, name, progress, message)


def pane_choice(registry: Registry, pane: Pane, text: str) -> Choice:
    """A client cannot switch to a session that has exited, so its last screen is shown."""
    target = registry.target_of(pane)
    choice = Choice(pane.id, text, ["switch", pane.id], ["kill", pane.id], (), target, pane.id)
    if registry.session_of(pane).exit_status is None:
        return choice
    lines = (f"capture {pane.id}", f"state idle --target {pane.id}")
    return choice._replace(extra=Run(Binding(lines, NOTHING)))
