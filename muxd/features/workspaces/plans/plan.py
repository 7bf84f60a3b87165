"""A session as it is written down: all that it takes to build one, and nothing that runs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from muxd.model.layout import Node, Size
from muxd.settings import Environment, Options

# A line to type at the pane's shell, or the words of the pane's own program.
Command = str | tuple[bytes, ...]


class After(NamedTuple):
    """A pane starts once the pane of this name has printed this text."""

    pane: str
    text: str


@dataclass(frozen=True)
class PanePlan:
    """With no `shell`, it is the user's usual one. `history` names a file beside a save."""

    directory: bytes
    command: Command = ""
    shell: tuple[bytes, ...] = ()
    name: str = ""
    after: After | None = None
    environment: Environment = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    history: str = ""
    title: str = ""


@dataclass(frozen=True)
class WindowPlan:
    """The leaves of `tree`, `focus` and `zoomed` are keys of `panes`.

    `layout` is a named layout to apply, of which the tree is only an estimate, and `last_layout`
    one that was applied before. Sessions that list one window give it the same `id`.
    """

    size: Size
    tree: Node
    panes: dict[int, PanePlan]
    focus: int
    zoomed: int | None = None
    name: str | None = None
    index: int | None = None
    is_current: bool = False
    is_pinned: bool = False
    layout: str | None = None
    last_layout: str | None = None
    options: Options = field(default_factory=dict)
    id: str = ""


@dataclass(frozen=True)
class SessionPlan:
    """`id` is its number in the server that saved it.

    Only a dormant one has a `saved_at`, and only one that has been set aside a `was_named`.
    One that `was_stopped` ended with `shutdown`, and comes back only by `restore`.
    """

    name: str
    directory: bytes
    windows: tuple[WindowPlan, ...]
    environment: Environment = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    group: str = ""
    id: int = 0
    saved_at: int | None = None
    was_named: str = ""
    was_stopped: bool = False

    @property
    def panes(self) -> dict[int, PanePlan]:
        return {key: pane for window in self.windows for key, pane in window.panes.items()}
