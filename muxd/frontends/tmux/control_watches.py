"""A control client's subscriptions: formats whose values are sent whenever they change."""

from collections.abc import Callable, Iterator

import trio

from muxd.formats.inert import plain
from muxd.frontends.tmux.context import CommandContext
from muxd.model.objects import Client, Session
from muxd.model.targets import Target, in_session, in_window
from muxproto.wire.errors import LimitExceeded, MuxError

# iTerm2 makes several for each pane.
_MAX_WATCHES = 4096
_SECONDS_APART = 1.0


class Watches:
    """`by_name` has each one's subject and format. `run` expands them all once a second."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._added = trio.lowlevel.ParkingLot()
        self.by_name: dict[str, tuple[str, str]] = {}
        self._values: dict[tuple[str, str], str] = {}

    def subscribe(self, name: str, about: str = "", format: str | None = None) -> None:
        """With no format, the subscription ends."""
        self.by_name.pop(name, None)
        self._values = {key: value for key, value in self._values.items() if key[0] != name}
        if format is not None:
            if len(self.by_name) >= _MAX_WATCHES:
                raise LimitExceeded(f"too many subscriptions: at most {_MAX_WATCHES}")
            self.by_name[name] = about, format
            self._added.unpark_all()

    async def run(self, context: CommandContext, client: Client) -> None:
        while True:
            while not self.by_name:
                await self._added.park()
            await trio.sleep(_SECONDS_APART)
            before = self._values
            self._values = {}
            for name, (about, format) in self.by_name.copy().items():
                await trio.lowlevel.checkpoint()
                for ids, target in _subjects(client.session, about) if name in self.by_name else ():
                    try:
                        value = plain(context.expand(format, target))
                    except MuxError as error:
                        value = str(error)
                    self._values[name, ids] = value
                    if before.get((name, ids)) != value:
                        self._send(
                            f"%subscription-changed {name} {target.session.id} {ids} : {value}"
                        )


def _subjects(session: Session, about: str) -> Iterator[tuple[str, Target]]:
    if session.windows and not about.startswith(("@", "%")):
        yield "- - -", in_session(session)
    for window in session.windows:
        if about in ("@*", window.id):
            yield f"{window.id} {window.index} -", in_window(window)
        for pane in (each for each in window.panes if about in ("%*", each.id)):
            yield f"{window.id} {window.index} {pane.id}", Target(window, pane)
