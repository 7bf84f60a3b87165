"""The order in which panes have had someone's focus."""

from collections.abc import Callable

from muxd.pane.pane import Pane


class FocusHistory:
    """The panes that have had someone's focus. Every "current" and "last" is read from one."""

    def __init__(self) -> None:
        self.panes: list[Pane] = []

    def visit(self, pane: Pane) -> None:
        self.forget(pane)
        self.panes.append(pane)

    def put_after(self, pane: Pane, other: Pane | None) -> None:
        """As if it had been visited just after the other, or with None before all."""
        if pane is not other:
            self.forget(pane)
            self.panes.insert(self.panes.index(other) + 1 if other else 0, pane)

    def forget(self, pane: Pane) -> None:
        if pane in self.panes:
            self.panes.remove(pane)

    def latest(self, wanted: Callable[[Pane], bool]) -> Pane | None:
        return next(filter(wanted, reversed(self.panes)), None)
