"""`muxctl relay`: the far end of a link, between ssh's pipes and this machine's server.

It lasts through the server's restarts, so that those cost no new login. Each `hello` makes a new
connection, and is answered in the end by one `closed`. It is also the caller that the server sees:
programs get its home and environment, and only the terminal's facts come from the client.
"""

import os
import sys
import threading
import time
from typing import Any

from muxctl.connection import Connection, connect
from muxctl.streams import read, wait_until_ready
from muxproto.commands.callers import TERMINAL_FACTS
from muxproto.launcher import RECEIVE_SIZE, process_facts, write
from muxproto.wire.errors import MuxError, NoServer, ProtocolError, Refused
from muxproto.wire.framing import FrameReader, pack
from muxproto.wire.messages import Caller, Closed, Heartbeat, Hello, RelayOptions, encode

# A shell's start-up files may print first, so the wire begins after this.
BANNER = b"\0muxd relay\0\n"
BEAT_SECONDS = 2.0
# A client that was sending heartbeats, and has been silent so long, is given up.
_SILENT_SECONDS = 10.0


class Relay:
    """Passes whole frames both ways, with a thread for each direction and one for heartbeats."""

    def __init__(self, socket: str) -> None:
        self._socket = socket
        facts = process_facts(os.environb)
        self._own: dict[str, Any] = {name: facts[name] for name in ("umask", "env")}
        self._own |= {"cwd": os.path.expanduser(b"~"), "python": os.fsencode(sys.executable)}
        self._connection: Connection | None = None
        self._downstream: threading.Thread | None = None
        self._writing = threading.Lock()
        self._expects_beats = False
        self._saved: list[Any] | None = None

    def run(self) -> None:
        """Returns when the client has gone."""
        if os.isatty(0):
            raise Refused("relay is for 'muxctl -H HOST' to run, through ssh: see 'muxctl --help'")
        self._write(BANNER)
        threading.Thread(target=self._beat, daemon=True).start()
        frames = FrameReader()
        while data := self._read():
            frames.feed(data)
            for fields in iter(frames.take, None):
                self._pass_up(fields)

    def _read(self) -> bytes:
        if self._expects_beats and not wait_until_ready([0], [], _SILENT_SECONDS):
            return b""
        return read(RECEIVE_SIZE)

    def _pass_up(self, fields: dict[str, Any]) -> None:
        kind = fields.get("type")
        if kind in ("heartbeat", "hello", "suspend"):
            self._expects_beats = kind == "heartbeat"
        if kind == "hello":
            self._connect(Hello.from_wire(fields))
        elif self._connection and kind != "heartbeat":
            if kind == "request":
                fields["caller"] = self._as_caller(fields.get("caller"))
            self._connection.send_frames(pack(fields))

    def _as_caller(self, given: object) -> dict[str, Any]:
        theirs = Caller.from_wire(given if isinstance(given, dict) else {})
        terminal = {name: getattr(theirs, name) for name in TERMINAL_FACTS}
        return self._own | terminal | {"env": self._own["env"] | theirs.env}

    def _connect(self, hello: Hello) -> None:
        if self._connection and self._downstream:
            self._connection.cut()
            self._downstream.join()
            self._connection.close()
        how = RelayOptions.from_wire(hello.relay)
        self._connection = None
        python = os.path.abspath(os.path.expanduser(how.python or self._own["python"]))
        try:
            self._connection = connection = connect(
                self._socket,
                hello,
                start=how.start,
                patience=how.patience,
                rescuer=python if how.rescues else None,
            )
        except MuxError as error:
            saved = self._saved_sessions() if isinstance(error, NoServer) else []
            self._write(encode(Closed(code=error.code, message=str(error), saved=saved)))
            return
        self._saved = None
        connection.socket.settimeout(None)
        self._write(encode(connection.welcome))
        self._downstream = threading.Thread(target=self._pass_down, args=[connection], daemon=True)
        self._downstream.start()

    def _saved_sessions(self) -> list[Any]:
        """They are read once, since only a server changes them."""
        from muxproto.files import saves

        if self._saved is None:
            self._saved = saves.listed(self._socket).sessions
        return self._saved

    def _pass_down(self, connection: Connection) -> None:
        """Half a frame from a server that has crashed goes no further."""
        closed = Closed()
        frames = connection.frames
        try:
            while True:
                self._write(b"".join(iter(frames.take_bytes, b"")))
                if not (data := connection.socket.recv(RECEIVE_SIZE)):
                    break
                frames.feed(data)
        except ProtocolError as error:
            closed = Closed(code=error.code, message=str(error))
        except OSError:
            pass
        self._write(encode(closed))

    def _beat(self) -> None:
        while True:
            time.sleep(BEAT_SECONDS)
            self._write(encode(Heartbeat()))

    def _write(self, data: bytes) -> None:
        with self._writing:
            try:
                write(data)
            except OSError:
                os._exit(0)  # ssh has gone, and this may not be the main thread
