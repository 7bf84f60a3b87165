"""Opens and closes copy mode on one client's panes."""

from collections.abc import Callable

from muxd.input.copying.mode import CopyMode
from muxd.input.copying.state import CopyState
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.view.scene import Scene


class Copier:
    """One client's copy modes. As in tmux, its `editor` picks vi or emacs keys by default."""

    def __init__(self, scene: Scene, chosen_keys: Callable[[], str]) -> None:
        self._scene = scene
        self._chosen_keys = chosen_keys
        self.editor = b""

    def on(self, pane: Pane) -> CopyMode | None:
        cover = self._scene.covers.get(pane)
        return cover if isinstance(cover, CopyMode) else None

    def use(self, pane: Pane, act: Callable[[CopyMode], Steps[None] | None]) -> Steps[str | None]:
        """Act on the pane's copy mode, opening it first if need be. Returns what was copied."""
        if (mode := self.on(pane)) is None:
            mode = CopyMode((yield from pane.screen.copy()), self.keys())
        yield from act(mode) or ()
        if mode.done:
            self._scene.covers.pop(pane, None)
        else:
            self._scene.covers[pane] = mode
        copied = mode.copied
        mode.copied = None
        return copied

    def reopen(self, pane: Pane, state: CopyState) -> Steps[None]:
        """Copy mode as an earlier server had it, on the screen as it is now."""
        self._scene.covers[pane] = mode = CopyMode((yield from pane.screen.copy()), state.keys)
        mode.restore(state)

    def keys(self) -> str:
        chosen = self._chosen_keys()
        by_editor = "vi" if b"vi" in self.editor.rpartition(b"/")[2] else "emacs"
        return by_editor if chosen == "auto" else chosen
