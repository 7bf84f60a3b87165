"""A session as it is written down: all that it takes to build one, and nothing that runs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from muxd.base.kept import ON_DISK, marked_fields
from muxd.model.floating import Floating
from muxd.model.layout import Node, Size
from muxd.settings import Environment, Options

# A line to type at the pane's shell, or the words of the pane's own program.
Command = str | tuple[bytes, ...]


# The values of the model's other `KeptOnDisk` fields, which are written under their own names.
KeptValues = dict[str, Any]
# The fields that plans describe in their own way, since people write them in workspace files.
_DESCRIBED = ("name", "directory", "group", "options", "size", "pinned", "index", "given_title")


def kept_fields(*kinds: type) -> dict[str, Any]:
    """The types of the fields of these classes that belong in a plan's `kept`."""
    fields = (each for kind in kinds for each in marked_fields(kind, ON_DISK).items())
    return {name: of for name, of in fields if name not in _DESCRIBED}


def kept_of(*holders: object) -> KeptValues:
    """A value that is its field's default is left out."""
    values = (
        (each, name, getattr(each, name)) for each in holders for name in kept_fields(type(each))
    )
    return {name: value for each, name, value in values if value != getattr(type(each), name, None)}


def give_kept(kept: KeptValues, *holders: object) -> None:
    for holder in holders:
        for name in kept.keys() & kept_fields(type(holder)):
            vars(holder)[name] = kept[name]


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
    kept: KeptValues = field(default_factory=dict)
    # The command is only the words of its processes, without its variables and redirections.
    is_guess: bool = False


@dataclass(frozen=True)
class WindowPlan:
    """The leaves of `tree`, the keys of `floats`, `focus` and `zoomed` are keys of `panes`.

    `layout` is a named layout to apply, of which the tree is only an estimate. Sessions that
    list one window give it the same `id`.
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
    kept: KeptValues = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    id: str = ""
    floats: dict[int, Floating] = field(default_factory=dict)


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
    kept: KeptValues = field(default_factory=dict)

    @property
    def panes(self) -> dict[int, PanePlan]:
        return {key: pane for window in self.windows for key, pane in window.panes.items()}
