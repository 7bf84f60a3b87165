"""The methods of `Client` that reach the config's hosts, or that set a host up."""

from __future__ import annotations

from muxctl.command_client import CommandClient
from muxctl.values import pattern_text
from muxproto.wire.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Generator, Sequence
    from typing import Any

    from muxctl.link import Place


class AllHosts(CommandClient):
    """Each row and event has its `host`, which is None for this machine."""

    _place: Place

    def list_all(self, timeout: float = 5.0, *, saved: bool = False) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl list --all --json`: this machine's, and the config's hosts'."""
        from muxctl.remote.survey import list_sessions

        return tuple(list_sessions(self._all_places(), timeout, saved))

    def panes_all(self, format: str | None = None) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl panes --all --json`. `on_notice` hears of hosts that fail."""
        from muxctl.remote.survey import list_panes

        return tuple(list_panes(self._all_places(), format, self.on_notice))

    def wait_all(
        self, *states: str, text: str | re.Pattern[str] | None = None, timeout: float | None = None
    ) -> dict[str, Any]:
        """Until a pane on any host is in one of these states, or else prints that text."""
        from muxctl.remote.following import first_to_happen
        from muxproto.commands.parsing import find

        if bool(states) == (text is not None):
            raise UsageError("wait takes --all only with --text or --state, and with no target")
        args = {"state": list(states)} if text is None else {"text": pattern_text(text)}
        find("wait").check(args)
        return first_to_happen(self._all_places(), args, timeout, self.on_notice)

    def events_all(self) -> Generator[dict[str, Any], None, None]:
        """Each host's events, from its own `subscribed` on."""
        from muxctl.remote.following import events

        return events(self._all_places(), self.requester.sink)

    def install(self) -> Sequence[str]:
        """Put this muxd in the user's home on the client's host. Returns what was done."""
        from muxctl.remote.installing import install

        if isinstance(self._place, str):
            raise UsageError("install is for another host: name it, as in 'muxctl -H web install'")
        self.requester.close()
        return install(self._place, self.on_notice)

    def _all_places(self) -> list[Place]:
        from muxctl.remote.places import all_places

        return all_places(self._place)
