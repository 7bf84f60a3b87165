"""What a client's later keys wait for, and the waits that are not for a key's command."""

from typing import NamedTuple

import trio

from muxd.clients.scene_state import SceneState
from muxd.clients.viewer import Viewer
from muxd.input.actions import Await, Run, SlicedJob
from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxproto.wire.errors import MuxError

# How long input may be blocked by a full queue before the user is told.
_SECONDS_BEFORE_TELLING = 0.5


class AwaitRoom(NamedTuple):
    """A job that ends when this pane's queue is no longer full."""

    pane: Pane


Job = Run | SlicedJob | Await | SceneState | AwaitRoom


async def run_sliced(viewer: Viewer, job: SlicedJob) -> None:
    try:
        if copied := await run_in_slices(job.steps):
            viewer.copy(copied.encode())
            viewer.confirm_copy(copied)
    except MuxError as error:
        viewer.tell(str(error))


async def await_room(viewer: Viewer, pane: Pane) -> None:
    with trio.move_on_after(_SECONDS_BEFORE_TELLING):
        await pane.input.room()
        return
    effect = "what you type waits until its program reads, or you detach"
    viewer.tell(f"{pane.id} has {FULL}: {effect}", milliseconds=0)  # with no time limit
    await pane.input.room()
    viewer.tell("")
