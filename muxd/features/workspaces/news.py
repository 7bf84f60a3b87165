"""Tells the user which saved sessions could come back, and which have been set aside."""

from collections.abc import Callable, Iterable

from muxd.base.log import log
from muxd.model.events import ClientAttached
from muxd.model.registry import Registry
from muxd.operations.call import Call
from muxproto.commands.report import saved_sessions_hint
from muxproto.text import quoted

# Longer than other messages, since it comes just as the user has a new screen to take in.
_SHOWN_MILLISECONDS = 5000


class News:
    """Keeps each message until a command or a terminal can show it.

    `names` gives the saved sessions. Only a keeper's first server mentions them unasked.
    """

    def __init__(
        self, registry: Registry, names: Callable[[], Iterable[str]], is_first_server: bool
    ) -> None:
        self._registry = registry
        self._names = names
        self._untold: list[str] = []
        self._owes_hint = is_first_server
        registry.events.subscribe(ClientAttached, self._client_attached)

    def hint(self, but: str = "") -> list[str]:
        return saved_sessions_hint(name for name in self._names() if name != but)

    def set_aside(self, name: str, new_name: str) -> None:
        message = f"the saved session {quoted(name)} is set aside as {quoted(new_name)}"
        log(message)
        if (session := self._registry.sessions.get(name)) and session.clients:
            self._registry.tell(session, message, _SHOWN_MILLISECONDS)
        else:
            self._untold.append(message)

    async def tell_caller(self, call: Call) -> None:
        untold = self._untold
        self._untold = []
        for message in untold:
            await call.emit(b"", notice=message)

    def take_all(self, but: str = "") -> list[str]:
        """For a greeting, which stays on the screen."""
        untold = self._untold
        self._untold = []
        self._owes_hint = False
        return untold + self.hint(but)

    def _client_attached(self, event: ClientAttached) -> None:
        client = self._registry.client_by_id(event.client)
        is_owner = client and not (client.is_control or client.grant.is_scoped)
        is_owed = is_owner and (self._untold or self._owes_hint)
        if client and is_owed and (messages := self.take_all()):
            self._registry.tell(client.session, messages[0], _SHOWN_MILLISECONDS)
