"""One attached client, from its first connection to its end.

Connections come and go beneath it. Whether the link was cut or the server was replaced, the client
asks to attach again, and `connect` puts it back where it was.
"""

import time
from functools import partial

import trio

from muxd.base.lockfile import secret_in
from muxd.base.log import log, log_failure
from muxd.clients.echo_reports import EchoReports
from muxd.clients.intake import Intake
from muxd.clients.ledger import Ledger
from muxd.clients.transport import Transport
from muxd.clients.viewer import Viewer
from muxd.model.events import Farewell
from muxd.model.objects import clamped
from muxd.operations import viewing
from muxd.pane.pane import Pane
from muxd.screen.answers import Appearance
from muxd.screen.style import TRUE_COLOR
from muxd.settings import is_mouse_key
from muxd.view.client_terminal import ClientTerminal
from muxd.view.display import Display
from muxd.view.expansion import Formats
from muxd.view.listener import SidebarChanged
from muxd.view.terminal_kinds import colors_of
from muxproto.text import printable
from muxproto.window_size import plausible_cell
from muxproto.wire import messages
from muxproto.wire.messages import Caller, End, Message

FORGOTTEN_AFTER_SECONDS = 24 * 60 * 60
# A new server's clients count as connected for this long before they are back. Otherwise every
# upgrade would resize windows and tell programs that they had lost the focus.
_RETURN_SECONDS = 1.0
# The wire needs a prefix key. Where none is set, the client is sent one that nobody presses.
_NO_PREFIX = "C-M-S-F12"


class Attachment:
    """Joins a client of the model to its `intake`, its `viewer`, and its `transport` if it has one.

    `farewell` is set once the client has been ended, unless it was simply forgotten.
    """

    def __init__(self, formats: Formats, viewer: Viewer, ledger: Ledger) -> None:
        self._formats = formats
        self._registry = formats.world.registry
        self.viewer = viewer
        self.client = viewer.client
        self.intake = Intake(self._registry, self.viewer, ledger)
        # The settings that the prefix readers, ours and muxctl's, were last given.
        self._keys_from: object = None
        self.intake.on_prefix_change = self.update_keys
        self.transport: Transport | None = None
        self.farewell: Farewell | None = None
        self.is_over = self._is_control = False
        # Whether the client at the transport's other end will run a lock or another command.
        self.runs_commands = False
        # A lock's shell line, from when it is due until the client has come back from it.
        self._lock = b""
        self._last_pane: Pane | None = None
        self._echo_reports: EchoReports | None = None
        self._phase = trio.CancelScope()

    def connect(self, transport: Transport, caller: Caller) -> Display:
        """Serve the client through this transport. Returns its new display."""
        client, viewer = self.client, self.viewer
        if self.transport:  # the old link is dead, though it has not closed yet
            self.transport.hang_up()
            self.intake.disconnect(is_for_good=False)
        self._drop_transport()
        self.transport = transport
        viewer.caller = caller
        client.agent = caller.env.get(b"SSH_AUTH_SOCK", b"")  # each ssh forwards it to a new path
        viewer.copier.editor = caller.env.get(b"VISUAL") or caller.env.get(b"EDITOR", b"")
        viewer.scene.renew()
        terminal = terminal_on(transport)
        colors = TRUE_COLOR if client.takes_rows else colors_of(caller.env, self._registry.config)
        viewer.display = display = Display(self._formats, client, viewer.scene, colors, terminal)
        self._echo_reports = EchoReports(viewer, display, transport, self.intake.receipts)
        viewer.scene.colors = colors
        viewer.scene.written = partial(getattr, terminal.pacer, "total")
        log(f"{client.terminal or 'a client'} attached to {client.session.name}")
        self._keys_from = None
        self.update_keys()
        self.intake.connect(transport)
        if self._last_pane:
            display.finish(self._last_pane)
        else:
            viewing.connect(self._registry, client, clamped(caller.cols, caller.rows))
        return display

    def serve_control_client(self, caller: Caller) -> None:
        """For a control client, which a request of its own serves, and which needs no display."""
        self.viewer.caller = caller
        self._is_control = True
        self.update_keys()
        self._phase.cancel()
        viewing.connect(self._registry, self.client, self.client.size)

    def disconnect(self) -> None:
        """The client has no connection, and has not said that it was leaving."""
        # On this machine no link can fail, so the process has gone.
        self.intake.disconnect(is_for_good=bool(self.transport and self.transport.is_local))
        self._drop_transport()
        if self.farewell:
            self.is_over = True
        else:
            viewing.disconnect(self._registry, self.client)

    def end(self, farewell: Farewell | None) -> None:
        """The model has let the client go. If its program exited, it is first shown the rest."""
        self.farewell = farewell
        self.intake.close()
        self.viewer.close()
        if farewell and farewell.pane and self.client.is_connected and not self.client.is_control:
            self._last_pane = self.client.pane
            if self.viewer.display:
                self.viewer.display.finish(self._last_pane)
        else:
            self._say_farewell()

    def lock(self, line: bytes) -> None:
        """A client that is reconnecting gets it on its return."""
        if not self._lock and self.transport:
            self.transport.send(messages.Lock(line=line))
        self._lock = line

    def ask_for_clipboard(self) -> None:
        """The terminal's answer, if it gives one, becomes a buffer."""
        if self.transport:
            self.viewer.awaits_clipboard = True
            self.transport.send(messages.AskClipboard())

    def forget_keys(self) -> None:
        """The bindings have changed, and must be read again before the client's next key."""
        self._keys_from = None

    def update_keys(self, if_known: bool = False) -> None:
        """Read the keys again if the settings differ. With `if_known`, not after `forget_keys`."""
        config, own = self._registry.config, self.client.session.options
        prefixes, table = config.prefixes(own), config.option("key_table", own)
        settings = {name: config.option(name) for name in ("escape_time", "prefix_timeout")}
        settings["notify_with"] = config.option("notify_with", own)
        backspace = ["BSpace"] if config.option("backspace") != "BSpace" else []
        wanted = prefixes, table, self.intake.prefix_is_plain, settings, backspace
        if wanted == self._keys_from or (if_known and self._keys_from is None):
            return
        self._keys_from = wanted
        bound = config.after_prefix(own)
        watched = [key for key in config.table(table) if not is_mouse_key(key)]
        self.intake.binds_any_key = bool(config.table(table).get("Any"))
        self.intake.prefix_reader.use(prefixes, bound, watched + backspace)
        detach, suspend = (
            [key for key, binding in bound.items() if binding.is_only(line)]
            for line in ("detach", "suspend")
        )
        if self.transport:
            is_plain = self.intake.prefix_is_plain  # so muxctl acts on no key by itself
            first, second = [*(prefixes or [_NO_PREFIX]), ""][:2]
            lists = {key: what for key, binding in bound.items() if (what := binding.opens_list)}
            self.transport.send(
                messages.Bindings(
                    prefix=first,
                    prefix2=second,
                    detach=[] if is_plain else detach,
                    suspend=[] if is_plain else suspend,
                    lists={} if is_plain else lists,
                    detach_if_stuck=detach,
                    knows_no_key=True,
                    **settings,
                )
            )

    def take(self, message: Message) -> None:
        """Act on a message from the present transport."""
        registry, client, display = self._registry, self.client, self.viewer.display
        reports = self._echo_reports
        assert self.transport and display and reports
        match message:
            case messages.Input() | messages.Elsewhere() if client.only_watches:
                pass
            case messages.Input() if not self.farewell:
                if self._keys_from is None:
                    self.update_keys()
                self.intake.take(self.transport, message)
                reports.typed(message.data, message.offset)
            case messages.OutputAck():
                display.acknowledged(message.count)
                if not (self.transport.is_local or client.takes_rows):
                    reports.follow_round_trip()
            case messages.OfferCommands() if self.transport.is_local:
                secret = secret_in(f"{self._formats.world.info.socket}.lock")
                self.transport.send(messages.SameMachine(secret=secret))
                self.runs_commands = True
                if self._lock:
                    self.transport.send(messages.Lock(line=self._lock))
            case messages.Continue():
                self._lock = b""
                self.transport.send(messages.Continue())
                display.suspend(False)
                if message.mark is not None:
                    display.resume(message.mark, overdrawn=True, undone=True)
                if not self.farewell:
                    viewing.suspend(registry, client, False)
                    viewing.resize(registry, client, clamped(message.cols, message.rows))
            case _ if self.farewell:
                pass
            case messages.Resize():
                viewing.resize(registry, client, clamped(message.cols, message.rows))
                display.redraw()
            case messages.Report():
                viewing.describe_terminal(registry, client, _appearance(message))
                display.terminal_described()
            case messages.Elsewhere():
                self.viewer.scene.elsewhere = max(message.waiting, 0)
                registry.revision += 1
                registry.events.announce(SidebarChanged())
            case messages.Clipboard():
                self.viewer.take_clipboard(message.data)
            case messages.Detach():
                queued = client.pane.input.pump.queued
                waiting = f"; {queued} bytes of input wait for the program" if queued else ""
                viewing.detach(registry, client, waiting)
            case messages.Suspend():
                self.intake.prefix_reader.pending = self.viewer.scene.prefix_pending = False
                display.suspend(True)
                viewing.suspend(registry, client, True)

    async def run(self) -> None:
        """Returns when the attachment is over. Whatever goes wrong here ends this client alone."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.intake.run)
                while not self.is_over:
                    with trio.CancelScope() as self._phase:
                        await self._live()
                nursery.cancel_scope.cancel()
        except Exception as error:
            log_failure("a client", error)
            if self.transport:
                self.transport.hang_up()
            self._registry.dismiss(self.client, None)

    async def _live(self) -> None:
        """One phase of the client's life. It is cancelled when a transport comes or goes."""
        if (display := self.viewer.display) and self._echo_reports:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._echo_reports.run)
                await display.run()
                nursery.cancel_scope.cancel()
            self._say_farewell()
        elif self._is_control:
            await trio.sleep_forever()
        elif self.client.disconnected_at is None:
            await trio.sleep(_RETURN_SECONDS)
            self.disconnect()
        else:
            waited = time.time() - self.client.disconnected_at
            await trio.sleep(max(FORGOTTEN_AFTER_SECONDS - waited, 0))
            log(f"{self.client.terminal or 'a client'} has not come back, and is forgotten")
            self._registry.dismiss(self.client, None)

    def _say_farewell(self) -> None:
        transport, farewell = self.transport, self.farewell
        self._drop_transport()
        self.is_over = True
        if transport and farewell:
            transport.send(end_message(farewell))

    def _drop_transport(self) -> None:
        if self.viewer.display:
            self.viewer.display.part()
        self.transport = self.viewer.display = self._echo_reports = None
        self.runs_commands = False
        self._phase.cancel()


def terminal_on(transport: Transport) -> ClientTerminal:
    if messages.ROWS in transport.features:
        from muxd.view.rows.terminal import RowsTerminal

        return RowsTerminal(transport.send)
    return ClientTerminal(transport.send, transport.write_to_terminal, lambda: transport.is_local)


def end_message(farewell: Farewell) -> End:
    reason, message, status, _, hang_up, then = farewell
    return End(reason=reason, message=message, status=status, hang_up=hang_up, then=list(then))


def _appearance(report: messages.Report) -> Appearance:
    known = Appearance()
    sixel_size = report.sixel_width, report.sixel_height
    return Appearance(
        report.foreground if 0 <= report.foreground < 1 << 24 else known.foreground,
        report.background if 0 <= report.background < 1 << 24 else known.background,
        report.kitty_keyboard,
        report.theme if report.theme in ("dark", "light") else "",
        printable(report.version[:64]),
        plausible_cell(report.cell_width, report.cell_height),
        report.kitty_graphics,
        max(report.sixel_colors, 0),
        sixel_size if min(sixel_size) > 0 else None,
    )
