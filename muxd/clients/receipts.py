"""Counts a client's input, so that each byte is taken once however often it has to be sent."""

from muxd.clients.transport import Transport
from muxd.pane.pane import Follower, Pane
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import INPUT_CREDIT, InputAck


class Receipts(Follower):
    """The offsets in one client's input. The client keeps, and may repeat, what is unacknowledged.

    Up to `received` it has arrived, and up to `routed` it has been queued for a pane or acted on.
    """

    def __init__(self) -> None:
        self.received = self.routed = self._acknowledged = 0
        self._transport: Transport | None = None

    def start_again(self, acknowledged: int) -> None:
        """On a new connection, from the last acknowledgement that the client says it had."""
        self._acknowledged = acknowledged
        # A client that is about to send everything again would be confused to hear of it first.
        self._transport = None

    def fresh_part(self, transport: Transport, offset: int, data: bytes) -> bytes:
        """What has not arrived before of an `input` message. Raises ProtocolError."""
        if not 0 <= offset <= self.received:
            raise ProtocolError(f"input at offset {offset} leaves a gap after {self.received}")
        data = data[self.received - offset :]
        if self.received + len(data) - self._acknowledged > INPUT_CREDIT:
            raise ProtocolError("the client sent more input than its credit allows")
        self.received += len(data)
        self._transport = transport
        return data

    def output_arriving(self, pane: Pane, data: bytes) -> None:
        """Acknowledge a key after its echo is sent, but before the screen has taken that echo."""
        self.acknowledge()

    def acknowledge(self) -> None:
        if self._transport and self.routed > self._acknowledged:
            self._acknowledged = self.routed
            self._transport.send(InputAck(offset=self.routed))
