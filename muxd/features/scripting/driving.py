"""Commands that wait for a pane's program, or run a command in its shell."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import trio

from muxd.base.events import EventStream
from muxd.base.pattern import Pattern
from muxd.base.system import UNKNOWN_STATUS
from muxd.features.scripting.deadlines import deadline_in, within
from muxd.features.scripting.kept_runs import KeptRuns, Until
from muxd.features.scripting.runner import ShellRunner
from muxd.model.alerts import most_urgent
from muxd.model.events import SessionChanged
from muxd.operations.call import Call, refuse_other_hosts
from muxd.operations.dispatch import handles
from muxd.pane import waiting
from muxd.pane.events import StateChanged
from muxd.pane.pane import Pane
from muxd.pane.status import Status
from muxd.process.ssh_agent import SshAgentLink
from muxproto.text import quoted
from muxproto.wire.errors import MuxError, Refused, TimedOut, UsageError

# However short its time-out, a kept run gets this long for a new shell to reach its prompt.
_LEAST_SECONDS_TO_START = 6.0


@handles("wait")
async def wait(
    call: Call,
    target: str | None,
    text: str | None,
    idle: float | None,
    exit: bool,
    state: list[str] | None,
    run: str | None,
    after: int | None,
    any: bool,
    all: bool,
    until_asked: bool,
    timeout: float | None,
    *,
    kept: KeptRuns,
) -> dict[str, Any]:
    refuse_other_hosts(all, "wait")
    pattern = None if text is None else Pattern(text)
    if after is not None and pattern is None and run is None:
        raise UsageError("wait takes --after only with --text or --run: see 'wait --help'")
    if state == []:
        raise UsageError("wait needs a state after --state: see 'wait --help'")
    if any and not ((pattern or state) and target is None and after is None):
        raise UsageError("wait takes --any only with --text or --state, and with no target")
    if state:
        return await _wait_for_state(call, target, ",".join(state).split(","), any, timeout)
    if any and pattern:
        return await _wait_in_every_pane(call, pattern, timeout)
    if run is not None:
        offset = call.resumed(None)[1] or after or 0
        call.check_pane_scope((transcript := kept.find(run)).pane)
        until = Until.ASKED_AGAIN if until_asked else Until.ENDED
        return await kept.follow(transcript, offset, deadline_in(timeout), call.emit, until)
    target, place = call.resumed(target)
    if exit and (status := call.registry.departed(target or "")) is not None:
        call.check_pane_scope(target or "")
        return _ended_with(status)
    pane = call.followed(target) if exit else call.readable(target)
    if after is not None and not 0 <= after <= pane.ring.end:
        raise UsageError(f"{after} is no mark of {pane.id}: take one from 'send --mark'")
    if pattern:
        start = next(at for at in (place, after, pane.ring.end) if at is not None)
        with within(timeout, pane, f"waiting for {pattern.shown}"):
            found = await waiting.for_text(
                pane,
                pattern,
                start,
                after is not None,
                lambda at: call.set_resume_point([pane.id, at]),
            )
        return {"text": found[0], "groups": list(found.groups())}
    call.set_resume_point([pane.id, 0])
    with within(timeout, pane, f"waiting for {'its exit' if exit else 'quiet'}"):
        if idle is not None:
            await waiting.for_quiet(pane, idle)
            return {}
        await pane.end_of_output()
    if pane.output_is_stored is not None:
        await pane.output_is_stored.wait()
    if pane.program.status is None:
        raise Refused(f"{pane.id} was killed, so it has no exit status")
    return _ended_with(pane.program.status)


@handles("run")
async def run(
    call: Call,
    target: str,
    timeout: float | None,
    keep: bool,
    until_asked: bool,
    line: bytes | None,
    argv: list[bytes] | None,
    *,
    runner: ShellRunner,
    kept: KeptRuns,
    agent: SshAgentLink,
) -> dict[str, Any]:
    agent.offer(call.caller.env.get(b"SSH_AUTH_SOCK", b""))
    command = argv or line or b""
    if keep:
        until = Until.ASKED if until_asked else Until.ENDED
        return await _run_and_keep(runner, kept, call, target, command, timeout, until)
    token, place = call.resumed(None)
    started = None if token is None else runner.claim(token, place or 0)
    pane = started.pane if started else call.running_pane(target)
    try:
        with within(timeout, pane, "running the command"):
            run = started = started or await runner.begin(pane, command, call.set_resume_point)
            status = await runner.stream(run, lambda data, at: call.emit(data, [run.token, at]))
            return _ended_with(status) | {"command_id": run.command_id}
    except TimedOut:
        while started and not started.over:
            await started.changed.park()
        raise


async def _run_and_keep(
    runner: ShellRunner,
    kept: KeptRuns,
    call: Call,
    target: str,
    command: bytes | list[bytes],
    timeout: float | None,
    until: Until,
) -> dict[str, Any]:
    """A time-out leaves the command running. If its caller goes first, it is interrupted."""
    deadline = deadline_in(timeout)
    token, offset = call.resumed(None)
    if token is None:
        pane = call.running_pane(target)
        to_start = None if timeout is None else max(timeout, _LEAST_SECONDS_TO_START)
        with within(to_start, pane, "waiting for an earlier run to end"):
            transcript = kept.keep(await runner.begin(pane, command, call.set_resume_point))
    else:
        transcript = kept.find(token)
    try:
        result = await kept.follow(transcript, offset or 0, deadline, call.emit, until)
    except trio.Cancelled:
        runner.interrupt(transcript.token)
        raise
    runner.leave(transcript.token)
    return result


def _ended_with(status: int | None) -> dict[str, Any]:
    if status == UNKNOWN_STATUS:
        raise MuxError("it has exited, but its status is unknown, since its keeper had died")
    return {"status": status}


async def _wait_for_state(
    call: Call, target: str | None, states: list[str], is_for_all: bool, timeout: float | None
) -> dict[str, Any]:
    registry = call.registry
    wanted = " or ".join(states)
    if is_for_all:
        with within(timeout, None, f"waiting for one to be {wanted}"):
            found = await _first_in_state(registry.events, partial(_every_pane, call), states)
        if found is None:
            raise Refused(f"no program is left that could become {wanted}")
        return {"pane": found[0], **found[1].as_fields()}
    window, pane, _, named = call.target(call.resumed(target)[0])
    session = window.session
    id = {"session": session.id, "window": window.id}.get(named, pane.id)

    def panes() -> list[Pane]:
        if named == "session":
            return list(session.panes())
        members = window.members.values() if named == "window" else [pane]
        return [each for each in members if each in registry.windows]

    call.set_resume_point([id, 0])
    with within(timeout, pane, f"waiting to be {wanted}"):
        found = await _first_in_state(registry.events, panes, states)
    if found is None:
        raise Refused(f"{quoted(target or id)} has ended, and is not {wanted}")
    return {"pane": found[0], **found[1].as_fields()}


def _every_pane(call: Call) -> list[Pane]:
    return list(dict.fromkeys(pane for session in call.sessions() for pane in session.panes()))


async def _wait_in_every_pane(
    call: Call, pattern: Pattern, timeout: float | None
) -> dict[str, Any]:
    """Of those that there are now. One that ends, or is too fast to search, just drops out."""
    outcomes: list[dict[str, Any] | MuxError] = []

    async def watch(pane: Pane, start: int) -> None:
        try:
            found = await waiting.for_text(pane, pattern, start, False, lambda _: None)
        except MuxError as error:
            outcomes.append(error)
        else:
            outcomes.insert(0, {"pane": pane.id, "text": found[0], "groups": list(found.groups())})
            nursery.cancel_scope.cancel()

    with within(timeout, None, f"waiting for {pattern.shown}"):
        async with trio.open_nursery() as nursery:
            for pane in _every_pane(call):
                nursery.start_soon(watch, pane, pane.ring.end)
    if not outcomes:
        raise Refused("there is no pane to wait for")
    if isinstance(first := outcomes[0], MuxError):
        raise first
    return first


async def _first_in_state(
    events: EventStream, panes: Callable[[], list[Pane]], states: Collection[str]
) -> tuple[str, Status] | None:
    """The pane's id and its status then, or None once no program is left that could get there.

    `panes` is called again at each change, since a session's panes come and go.
    """
    caught: list[tuple[str, Status]] = []
    changed = trio.lowlevel.ParkingLot()

    def state_changed(event: StateChanged) -> None:
        """The state may be over by the time that the waiting task runs, so it is noted here."""
        id, state, message, progress, _ = event
        if caught or state not in states:
            return
        if pane := next((each for each in panes() if each.id == id), None):
            caught.append((id, Status(state, message, progress, pane.status.since)))
            changed.unpark_all()

    def session_changed(_: SessionChanged) -> None:
        changed.unpark_all()

    with (
        events.subscribed(StateChanged, state_changed),
        events.subscribed(SessionChanged, session_changed),
    ):
        while not caught:
            if matching := [pane for pane in panes() if pane.status.state in states]:
                first = most_urgent(matching)
                return first.id, first.status
            if all(pane.evidence.has_exited for pane in panes()):
                return None
            await changed.park()
    return caught[0]
