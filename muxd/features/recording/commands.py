"""The `record` command."""

from muxd.features.recording.recordings import Recordings
from muxd.operations.call import Call
from muxd.operations.dispatch import handles


@handles("record")
async def record(
    call: Call, target: str, file: bytes | None, stop: bool, force: bool, *, recordings: Recordings
) -> None:
    if file:
        await recordings.begin(call.running_pane(target), call.path(file), force)
    else:
        await recordings.end(call.pane(target))
