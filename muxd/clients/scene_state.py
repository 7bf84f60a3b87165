"""What a client has open, as plain data, so that a new server can open it again.

A dialog is not saved whole. The command that opened it is run again, and it is then told what the
user had done in it.
"""

from typing import Any, NamedTuple

from muxd.input.actions import Run
from muxd.input.chooser import TextViewer
from muxd.input.copying.mode import CopyMode
from muxd.input.copying.state import CopyState
from muxd.input.dialogs import Dialog, Interaction, PaneMode
from muxd.input.tables import Tables
from muxd.model.objects import Session
from muxd.settings import Binding
from muxd.view.scene import Scene


class DialogState(NamedTuple):
    """A dialog's `opener` in its parts, or else the title and lines of a text that it shows."""

    opener: tuple[Binding, str, dict[str, str]] | None
    text: tuple[str, list[str]] | None
    progress: Any
    is_modal: bool = True

    @property
    def run(self) -> Run | None:
        return Run(*self.opener) if self.opener else None


class SceneState(NamedTuple):
    """The dialog, each pane's mode, and what would choose the next key's meaning.

    Times are monotonic. `repeat` is a table whose keys need no prefix, and until when.
    """

    dialog: DialogState | None
    copying: dict[str, CopyState]
    table: str
    repeat: tuple[str, float]
    modes: dict[str, DialogState]


def scene_state(scene: Scene, tables: Tables, session: Session) -> SceneState | None:
    """None if nothing is open."""
    if not (scene.overlay or scene.covers or tables.awaits_key):
        return None
    modes = [(pane, mode) for pane, mode in scene.covers.items() if pane in session]
    return SceneState(
        _dialog_state(scene.overlay) if isinstance(scene.overlay, Dialog) else None,
        {pane.id: mode.state() for pane, mode in modes if isinstance(mode, CopyMode)},
        scene.table,
        (scene.repeating, tables.repeat_until),
        {pane.id: _dialog_state(mode) for pane, mode in modes if isinstance(mode, PaneMode)},
    )


def _dialog_state(dialog: Interaction) -> DialogState:
    run = dialog.opener
    return DialogState(
        (run.binding, run.at, dict(run.variables)) if run else None,
        (dialog.title, dialog.lines) if isinstance(dialog, TextViewer) else None,
        dialog.progress(),
        isinstance(dialog, Dialog) and dialog.is_modal,
    )
