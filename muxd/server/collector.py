"""Keeps Python's garbage collector from stopping a server that has many sessions.

A full collection walks every object, which takes 120 ms with a thousand sessions. So what survives
a slow one is frozen, and later ones pass it over.
"""

import gc
from time import perf_counter

from muxd.base.services import Service
from muxd.model.events import PaneReleased
from muxd.model.registry import Registry

# A third of the 50 ms that an echo may wait. The next collection may be twice as slow.
_SLOW_SECONDS = 0.015
# A frozen object that dies in a cycle is not freed. So all are thawed again once this many panes
# have closed, and as many as are left.
_CLOSED_PANES = 100


class Collector(Service):
    """Times each collection, and freezes the survivors of a slow full one."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._started = 0.0
        self._closed = 0
        registry.events.subscribe(PaneReleased, self._pane_released)

    def start(self) -> None:
        # Full collections come sooner than usual, so that each finds little that is new.
        gc.set_threshold(*gc.get_threshold()[:2], 2)
        gc.callbacks.append(self._collecting)

    def _collecting(self, phase: str, about: dict[str, int]) -> None:
        if phase == "start":
            self._started = perf_counter()
        elif about["generation"] == 2 and perf_counter() - self._started > _SLOW_SECONDS:
            gc.freeze()

    def _pane_released(self, _: PaneReleased) -> None:
        self._closed += 1
        if self._closed > max(_CLOSED_PANES, len(self._registry.panes)):
            self._closed = 0
            gc.unfreeze()
