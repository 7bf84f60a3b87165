"""What a key or a click asks of the server, when that is more than a change of scene.

This folder only returns these. muxd/clients/intake.py carries them out.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from muxd.model.floating import Floating
from muxd.model.layout import Divider
from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.settings import NOTHING, Binding
from muxd.view.scene import Overlay


class Send(NamedTuple):
    """Bytes for a pane's program."""

    pane: Pane
    data: bytes


class Run(NamedTuple):
    """Commands to run.

    `at` is the id of the pane that they are about, if not the client's own, and `variables` are
    more for their formats. If a condition leaves nothing to run, the key does `otherwise`.
    """

    binding: Binding
    at: str = ""
    variables: Mapping[str, str] = {}
    otherwise: "Callable[[], list[Action]] | None" = None


def typed(line: str) -> Run:
    """A command line as the user gave it, with nothing to fill in."""
    return Run(Binding((line,), NOTHING))


class SlicedJob(NamedTuple):
    """A long job. Its result is text that the user copied."""

    steps: Steps[str | None]


class MoveFocus(NamedTuple):
    """The client should move to this pane, which may only stand for its window."""

    pane: Pane
    is_for_its_window: bool = False


class MoveDivider(NamedTuple):
    """A border of the client's window should move right or down, or back if negative."""

    divider: Divider
    cells: int


class Dropped(NamedTuple):
    """`length` bytes were typed for something that has gone, and the user should know."""

    length: int


class Show(NamedTuple):
    """The client should be shown a dialog, which this makes from its `PromptContext`."""

    make: Callable[[Any], Overlay]


class ModeUsed(NamedTuple):
    """The mode over this pane has taken a key or a click, and may be done or have actions."""

    pane: Pane


class PlaceFloat(NamedTuple):
    """A floating pane, or the client's popup, should have another place or size."""

    pane: Pane
    floating: Floating


class FocusReported(NamedTuple):
    """The client's terminal has gained or lost the focus."""

    has_focus: bool


class Await(NamedTuple):
    """A command that was waiting for the user goes on. Later keys wait for this, as for a `Run`."""

    is_under_way: Callable[[], Awaitable[None]]


Action = (
    Send
    | Run
    | SlicedJob
    | MoveFocus
    | MoveDivider
    | Dropped
    | Show
    | ModeUsed
    | PlaceFloat
    | FocusReported
    | Await
)
