"""Commands that show a pane as a serial-style device."""

import os

from muxd.features.consoles.consoles import Consoles
from muxd.operations.call import Call
from muxd.operations.dispatch import handles


class PublishingCommands:
    """The handlers of `publish` and `unpublish`."""

    def __init__(self, consoles: Consoles) -> None:
        self._consoles = consoles

    @handles("publish")
    async def publish(self, call: Call, target: str, path: bytes | None) -> dict[str, str | None]:
        pane = call.running_pane(target)
        self._consoles.publish(pane, os.fsdecode(call.path(path)) if path else None)
        return {"path": self._consoles.path_of(pane)}

    @handles("unpublish")
    async def unpublish(self, call: Call, target: str) -> None:
        self._consoles.unpublish(call.pane(target))
