"""What a key or a click asks of the server, when that is more than a change of scene."""

from typing import NamedTuple

from muxd.pane.pane import Pane
from muxd.screen.steps import Steps


class Send(NamedTuple):
    pane: Pane
    data: bytes


class Run(NamedTuple):
    """A command line. Only a binding's has placeholders."""

    line: str
    bound: bool = False


class Work(NamedTuple):
    """A long job. Its result is text that the user copied."""

    steps: Steps[str | None]


Action = Send | Run | Work | None
