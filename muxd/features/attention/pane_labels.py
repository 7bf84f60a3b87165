"""Remembers what sidebars say of each pane."""

from muxd.pane.pane import Pane


class PaneLabels:
    """The program and the directory of each pane that a sidebar has shown.

    They come from the system, which is too slow to ask for every frame. `revision` goes up when
    one of them changes, or a pane's state.
    """

    def __init__(self) -> None:
        self.revision = 0
        self.known: dict[str, tuple[str, str]] = {}

    def of(self, pane: Pane) -> tuple[str, str]:
        if pane.id not in self.known:
            directory = pane.directory.for_a_list().decode(errors="replace")
            self.known[pane.id] = pane.command, directory
        return self.known[pane.id]
