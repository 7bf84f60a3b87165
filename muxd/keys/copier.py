"""Opens and closes copy mode on one client's panes."""

from collections.abc import Callable

from muxd.keys.copying.mode import CopyMode
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.view.scene import Scene


class Copier:
    def __init__(self, scene: Scene, keys: Callable[[], str]) -> None:
        self._scene, self._keys = scene, keys

    def on(self, pane: Pane) -> CopyMode | None:
        cover = self._scene.covers.get(pane)
        return cover if isinstance(cover, CopyMode) else None

    def use(self, pane: Pane, act: Callable[[CopyMode], Steps[None] | None]) -> Steps[str | None]:
        """Act on the pane's copy mode, opening it first if need be. Returns what was copied."""
        if (mode := self.on(pane)) is None:
            grid = yield from pane.screen.copy()
            mode = self._scene.covers[pane] = CopyMode(grid, self._keys())
        yield from act(mode) or ()
        if mode.done:
            self._scene.covers.pop(pane, None)
        return mode.copied
