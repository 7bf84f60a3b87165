"""Commands that show a pane as a serial-style device."""

import os

from muxd.features.consoles.consoles import Consoles
from muxd.operations.call import Call
from muxd.operations.dispatch import handles


@handles("publish")
async def publish(
    call: Call, target: str, path: bytes | None, *, consoles: Consoles
) -> dict[str, str]:
    pane = call.running_pane(target)
    consoles.publish(pane, os.fsdecode(call.path(path)) if path else None)
    return {"path": pane.uses["published"]}


@handles("unpublish")
async def unpublish(call: Call, target: str, *, consoles: Consoles) -> None:
    consoles.unpublish(call.pane(target))
