"""The bases of what takes a client's keys in place of a program: dialogs, and modes over a pane."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from muxd.input.actions import Action, Run
from muxd.input.mouse import WHEEL_DOWN, WHEEL_UP, Mouse
from muxd.model.layout import Size
from muxd.screen.line import line_of
from muxd.settings import Config
from muxd.view.frame import Picture
from muxd.view.message_rows import input_row
from muxd.view.scene import Look, Sheet
from muxproto.ui.line_editor import CANCEL, LineEditor


class Interaction:
    """Takes keys until it is `done`. After any key, whoever pressed it carries out the `actions`.

    The `opener` is a command with which a new server can open it again. `on_close` is called once
    it has gone, for whatever reason.
    """

    def __init__(self) -> None:
        self.done = False
        self.actions: list[Action] = []
        self.opener: Run | None = None
        self.on_close: Callable[[], None] = lambda: None

    def press(self, key: str) -> None:
        raise NotImplementedError

    def insert(self, text: str) -> None:
        """Take a paste."""

    def point(self, event: Mouse) -> None:
        if event.button in (WHEEL_UP, WHEEL_DOWN):
            self.press("Up" if event.button == WHEEL_UP else "Down")

    def progress(self) -> Any:
        """What the user has done in it, as plain data for `take_up`."""

    def take_up(self, progress: Any) -> None:
        pass

    def previewed(self) -> Iterable[str]:
        return ()

    def closed(self) -> None:
        self.done = True
        self.on_close()


class Dialog(Interaction):
    """Lies over a client's whole view, until the monotonic time `until` at the latest.

    If it `leaves_key`, the key that ended it goes on to mean what it usually does. One that is not
    modal comes and goes by itself, so keys that are typed meanwhile are not meant for it.
    """

    follows_mouse = False
    is_modal = True
    leaves_key = False
    # Whether the prefix ends it as any other key would, and then acts as the prefix.
    ends_at_prefix = False
    until = math.inf

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        raise NotImplementedError


class PaneMode(Interaction):
    """Takes one pane's place, and gets the mouse in that pane's coordinates."""

    name = ""

    def picture(self, size: Size, look: Look) -> Picture:
        raise NotImplementedError

    def fact(self, name: str) -> object:
        return ""

    def key_line(self, config: Config, cols: int) -> str:
        return ""


class LostDialog(Dialog):
    """Replaces a dialog that could not be opened again, so that no program gets its keys."""

    def press(self, key: str) -> None:
        self.done = key in ("Enter", *CANCEL)

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        label = "what was open here closed when the server was replaced: press Escape"
        return [Sheet(editor_row(label, LineEditor(), size[0], look))]


def editor_row(label: str, editor: LineEditor, cols: int, look: Look) -> Picture:
    style, text, at = look.style("message_style"), editor.text, editor.cursor
    line, x = input_row(line_of(label, style), text[:at], text[at:], cols, style)
    return Picture([line], (x, 0))
