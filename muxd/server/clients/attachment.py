"""An attached client: its intake on the way in, and its display on the way out."""

from base64 import b64encode
from typing import TYPE_CHECKING

import trio

from muxd.keys.actions import Run, Work
from muxd.keys.router import Router
from muxd.log import log
from muxd.pane.pane import Pane
from muxd.pane.read_priority import read_priority
from muxd.screen.screen import Appearance
from muxd.server.clients.intake import Intake
from muxd.server.clients.key_commands import run_for
from muxd.server.state.absent import Absent
from muxd.session.model import Client, Size, Window
from muxd.view.colors import colors_of
from muxd.view.display import Display
from muxd.view.scene import Overlay, Scene
from muxd.view.steps import gently
from muxproto import messages
from muxproto.arguments import MAX_SIZE
from muxproto.messages import Caller, End, InputAck, Message
from muxproto.prefix import PrefixReader
from muxproto.text import printable

if TYPE_CHECKING:
    from muxd.server.clients.connection import Connection

# Keys wait no longer than this for the command before them.
_COMMAND_SECONDS = 1.0


def clamped(cols: int, rows: int) -> Size:
    return min(max(cols, 0), MAX_SIZE), min(max(rows, 0), MAX_SIZE)


class Attachment:
    def __init__(self, connection: "Connection", caller: Caller, client: Client) -> None:
        self.caller, self._connection, self._send = caller, connection, connection.wire.send
        self._registry = registry = connection.server.registry
        self.client, client.presence = client, self
        client.size, client.suspended = clamped(caller.cols, caller.rows), False
        self.scene = Scene()
        self.display = Display(registry, client, self.scene, colors_of(caller.env), self._send)
        editor = caller.env.get(b"VISUAL") or caller.env.get(b"EDITOR", b"")
        self.router = Router(registry, client, self.scene, editor)
        self.intake = Intake(
            self.router,
            PrefixReader(registry.config.prefix),
            typed=self._typed,
            start=lambda job: connection.nursery.start_soon(self._do, job),
            changed=self.refresh,
            acknowledge=lambda offset: self._send(InputAck(offset=offset)),
            read_only=client.read_only,
        )
        self.prompt_history: list[str] = []
        self._showing = trio.CancelScope()
        self._ending: End | None = None

    @staticmethod
    def client_for(
        connection: "Connection", caller: Caller, window: Window, read_only: bool
    ) -> Client:
        client = Client(connection.id, window, window.focus, Absent(connection.server.registry))
        client.read_only, client.agent = read_only, caller.env.get(b"SSH_AUTH_SOCK", b"")
        client.terminal, client.terminal_id = caller.terminal, caller.terminal_id
        return client

    def start(self) -> None:
        log(f"{self.client.terminal or 'a client'} attached to {self.client.session.name}")
        self._connection.attachment = self
        self.configure()
        self._connection.nursery.start_soon(self._show)

    def configure(self) -> None:
        config = self._registry.config
        self.intake.reader.use(config.prefix, config.prefix in config.bindings)
        detach, suspend = (
            [key for key, line in config.bindings.items() if line == action]
            for action in ("detach", "suspend")
        )
        self._send(messages.Bindings(prefix=config.prefix, detach=detach, suspend=suspend))

    def refresh(self) -> None:
        scene = self.scene
        scene.prefix_pending = self.intake.reader.pending
        scene.covers = {
            p: cover for p, cover in scene.covers.items() if p in self._registry.windows
        }
        self.display.refresh()

    def effect(self, sequence: bytes) -> None:
        self.display.effect(sequence)

    def tell(self, message: str) -> None:
        self.scene.notify(message)
        self.refresh()

    def show(self, overlay: Overlay) -> None:
        self.scene.overlay = overlay
        self.refresh()

    def end(self, reason: str, message: str) -> None:
        self.display.part()
        self.close()
        self._send(End(reason=reason, message=message, status=int(reason != "detached")))

    def finish(self, pane: Pane, message: str, status: int) -> None:
        self._ending = End(reason="exited", message=message, status=status)
        self.display.finish(pane)

    def close(self) -> None:
        self._showing.cancel()
        self._connection.attachment = None
        self._registry.leave(self.client)

    def take(self, message: Message) -> None:
        match message:
            case messages.OutputAck():
                self.display.acknowledged(message.count)
            case _ if self._ending:
                pass
            case messages.Input():
                self.intake.take(message.offset, message.data)
            case messages.Resize():
                self._resize(clamped(message.cols, message.rows))
            case messages.Report():
                self._report(message)
            case messages.Detach():
                self.end("detached", f"detached from {printable(self.client.session.name)}")
            case messages.Suspend():
                self.intake.reader.pending = False
                self._suspend(True)
            case messages.Continue():
                self._send(messages.Continue())
                self._suspend(False)
                self._resize(clamped(message.cols, message.rows))

    async def _show(self) -> None:
        with self._showing:
            await self.display.run()
            assert self._ending
            self.display.part()
            self._send(self._ending)
            self.close()

    async def _do(self, job: Run | Work) -> None:
        if isinstance(job, Work):
            if copied := await gently(job.steps):
                self._copy(copied.encode())
            self._go_on()
            return
        finished = trio.Event()

        async def run() -> None:
            await run_for(self._connection.server, self, job)
            finished.set()

        self._connection.nursery.start_soon(run)
        with trio.move_on_after(_COMMAND_SECONDS):
            await finished.wait()
        self._go_on()

    def _go_on(self) -> None:
        if self._connection.attachment is self and not self._ending:
            self.refresh()
            self.intake.resume()

    def _copy(self, text: bytes) -> None:
        if not self.client.read_only:
            self._registry.paste_buffer = text
        self.display.effect(b"\x1b]52;c;%s\a" % b64encode(text))

    def _typed(self) -> None:
        self._registry.activate(self.client)
        self.display.typed()
        read_priority.typed(self.client.pane.reader)

    def _suspend(self, suspended: bool) -> None:
        self.client.suspended = suspended
        self.display.suspend(suspended)
        self._registry.settle(self.client.session)

    def _resize(self, size: Size) -> None:
        self.client.size = size
        self._registry.activate(self.client)
        self._registry.settle(self.client.session)
        self.display.redraw()

    def _report(self, report: messages.Report) -> None:
        known = Appearance()
        self.client.appearance = Appearance(
            report.foreground if 0 <= report.foreground < 1 << 24 else known.foreground,
            report.background if 0 <= report.background < 1 << 24 else known.background,
            report.kitty_keyboard,
            report.theme if report.theme in ("dark", "light") else "",
        )
        self.display.terminal_described()
        self._registry.settle(self.client.session)
