"""What a key or a click asks of the server, when that is more than a change of scene.

This folder only returns these. muxd/server/clients/intake.py carries them out.
"""

from typing import NamedTuple

from muxd.pane.pane import Pane
from muxd.screen.steps import Steps
from muxd.session.layout import Divider


class Send(NamedTuple):
    """Bytes for a pane's program."""

    pane: Pane
    data: bytes


class Run(NamedTuple):
    """A command line. Only a binding's has placeholders."""

    line: str
    bound: bool = False


class Work(NamedTuple):
    """A long job. Its result is text that the user copied."""

    steps: Steps[str | None]


class Focus(NamedTuple):
    """The client should move to this pane."""

    pane: Pane


class MoveDivider(NamedTuple):
    """A border of the client's window should move right or down, or back if negative."""

    divider: Divider
    cells: int


Action = Send | Run | Work | Focus | MoveDivider
