"""Runs programs that have no pane: `shell`, the jobs of formats, conditions and `copy_command`.

They are the server's own children, and not the keeper's. Their output is read from a pipe a piece
at a time, so one that hangs or floods holds up only the task that waits for it. The keeper holds
the pipe as well, for the next server to read.
"""

import os
import signal
import subprocess
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import trio

from muxd.base.events import EventStream
from muxd.base.system import memory_file
from muxd.base.unfinished import Unfinished
from muxd.model.server_events import HandedOver
from muxd.process.keeper_link import KeeperLink
from muxd.process.launching import Launch
from muxproto.text import quoted
from muxproto.wire.errors import LimitExceeded, SpawnFailed, TimedOut

MAX_RUNNING = 256
# The limits of `ask`, in time and in output.
QUICK_SECONDS = 10
QUICK_OUTPUT = 64 << 10
_PIECE = 16 << 10
# Once a program has exited, its pipe holds no more than this. The rest is from its children.
_MOST_A_PIPE_HOLDS = 1 << 20

Sink = Callable[[bytes], Awaitable[None]]


class Subprocesses:
    """Starts such programs, and kills one if the task that reads its output is cancelled."""

    def __init__(self, keeper: KeeperLink, unfinished: Unfinished, events: EventStream) -> None:
        self._keeper = keeper
        self._unfinished = unfinished
        self._count = 0
        # By pid, the last word of each one's command, which for a shell is its line.
        self.running: dict[int, str] = {}
        self._quick: set[trio.Process] = set()
        events.subscribe(HandedOver, self._kill_quick_ones)

    async def run(
        self,
        launch: Launch,
        sink: Sink | None,
        given: bytes | int = b"",
        started: Callable[[trio.Process], None] = lambda _: None,
        errors: int = subprocess.STDOUT,
        is_awaited: bool = False,
    ) -> int:
        """Returns the exit status. With no `sink`, the program is never killed.

        `given` is its input, or a descriptor of that. An upgrade waits for one that `is_awaited`,
        since no other server could learn its status.
        """
        if self._count >= MAX_RUNNING:
            raise LimitExceeded(f"{MAX_RUNNING} programs are running outside panes: end some")
        with ExitStack() as cleanup:
            self._count += 1
            cleanup.callback(self._ended)
            work = self._unfinished.begin(quoted(launch.argv[-1])) if is_awaited else None
            if work:
                cleanup.callback(self._unfinished.end, work)
            process, output = await _start(launch, given, sink is not None, errors, cleanup)
            started(process)
            self.running[process.pid] = os.fsdecode(launch.argv[-1])
            cleanup.callback(self.running.pop, process.pid, None)
            if work:
                work.pid = process.pid
            if sink and process not in self._quick:
                self._keeper.put(key := f"job/{process.pid}", None, [output])
                cleanup.callback(self._keeper.drop, key)
            try:
                if sink:
                    await _pass_on(output, process, sink)
                status = await process.wait()
            finally:
                self._quick.discard(process)
                if sink and process.returncode is None:
                    with trio.CancelScope(shield=True):
                        _kill(process)
                        await process.wait()
        return status if status >= 0 else 128 - status

    async def ask(
        self, launch: Launch, output: bytearray, patience: trio.CancelScope | None = None
    ) -> int:
        """For a program that should be quick and brief. Raises TimedOut or LimitExceeded if not.

        A caller can give it longer, by moving the deadline of `patience` and emptying `output`.
        """

        async def keep(data: bytes) -> None:
            output.extend(data)
            if len(output) > QUICK_OUTPUT:
                raise LimitExceeded(f"it printed over {QUICK_OUTPUT >> 10} KiB")

        patience = patience or trio.CancelScope()
        patience.deadline = trio.current_time() + QUICK_SECONDS
        with patience:
            return await self.run(launch, keep, b"", self._quick.add, subprocess.DEVNULL)
        raise TimedOut(f"it ran for over {QUICK_SECONDS} s")

    def _kill_quick_ones(self, _: HandedOver) -> None:
        """The next server would not know to end them when their time is up."""
        for process in self._quick:
            _kill(process)

    def _ended(self) -> None:
        self._count -= 1


async def start_process(launch: Launch, stdin: int, stdout: int, stderr: int) -> trio.Process:
    """It is not cancelled, since nobody would be left to reap the process."""
    with _explaining(launch), trio.CancelScope(shield=True):
        process = await trio.lowlevel.open_process(
            launch.argv,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=launch.cwd,
            env=launch.env,  # type: ignore[arg-type]
            umask=launch.umask,
            start_new_session=True,
        )
    return process  # noqa: RET504 (for mypy, a cancel scope may swallow an error)


async def _start(
    launch: Launch, given: bytes | int, is_read: bool, errors: int, cleanup: ExitStack
) -> tuple[trio.Process, int]:
    """The process, and the descriptor of its output."""
    with _explaining(launch), ExitStack() as its_ends:
        if isinstance(given, bytes):
            file = its_ends.enter_context(os.fdopen(memory_file("muxd-input"), "w+b"))
            file.write(given)
            file.seek(0)
            given = file.fileno()
        output, stdout = os.pipe()
        cleanup.callback(os.close, output)
        its_ends.callback(os.close, stdout)
        os.set_blocking(output, False)
        wanted = stdout if is_read else subprocess.DEVNULL
        process = await start_process(launch, given, wanted, errors)
    return process, output


@contextmanager
def _explaining(launch: Launch) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename == launch.cwd:
            raise SpawnFailed(f"cannot enter {quoted(launch.cwd)}: {error.strerror}") from None
        problem = f"cannot start {quoted(launch.argv[0])}: {error.strerror}"
        raise SpawnFailed(f"{problem}; check the program's name and PATH") from None


async def _pass_on(output: int, process: trio.Process, sink: Sink) -> None:
    """Until the program has exited. A child that it leaves, as xclip does, may hold the pipe."""
    after_exit = 0
    while after_exit < _MOST_A_PIPE_HOLDS:
        has_exited = process.returncode is not None
        try:
            data = os.read(output, _PIECE)
        except BlockingIOError:
            if has_exited:
                return
            await _readable_or_exited(output, process)
            continue
        if not data:
            return
        after_exit += len(data) if has_exited else 0
        await sink(data)
        await trio.lowlevel.checkpoint()


async def _readable_or_exited(output: int, process: trio.Process) -> None:
    async with trio.open_nursery() as either:

        async def exited() -> None:
            await process.wait()
            either.cancel_scope.cancel()

        either.start_soon(exited)
        await trio.lowlevel.wait_readable(output)
        either.cancel_scope.cancel()


def _kill(process: trio.Process) -> None:
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
