"""Opens and closes copy mode on one client's panes."""

from collections.abc import Callable

from muxd.config import Config
from muxd.keys.copying.mode import CopyMode
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.view.scene import Scene


class Copier:
    """One client's way into copy mode. As in tmux, its `editor` chooses the keys by default."""

    def __init__(self, scene: Scene, config: Callable[[], Config]) -> None:
        self._scene, self._config = scene, config
        self.editor = b""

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

    def _keys(self) -> str:
        chosen = self._config().copy_keys
        by_editor = "vi" if b"vi" in self.editor.rpartition(b"/")[2] else "emacs"
        return by_editor if chosen == "auto" else chosen
