"""The `lock` command."""

from muxd.features.locking.locks import Locks
from muxd.operations.call import Call
from muxd.operations.dispatch import handles


@handles("lock")
async def lock(call: Call, target: str | None, *, locks: Locks) -> None:
    registry = call.registry
    locks.lock(registry.session_of(call.pane(target)).clients if target else registry.clients())
