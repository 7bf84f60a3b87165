"""The methods of a `Client` for the web page and its guests."""

from __future__ import annotations

from muxctl.command_client import CommandClient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from os import PathLike
    from typing import Any

    from muxctl.link import Place
    from muxctl.web.logins import Logins


class Sharing(CommandClient):
    """Only `web` needs the extra muxd[web]."""

    _place: Place

    def web(
        self,
        listen: str | None = None,
        *,
        url: str | None = None,
        cert: str | bytes | PathLike[str] | None = None,
        key: str | bytes | PathLike[str] | None = None,
        encrypted: bool = False,
        on_ready: Callable[[str], object] = lambda _: None,
    ) -> None:
        """Serve the page until this process ends. `on_ready` is given its address."""
        from muxctl import extras

        extras.require("web")
        from muxctl.web.serving import serve
        from muxctl.web.site import WebOptions

        serve(self._place, WebOptions(listen, url, cert, key, encrypted), on_ready)

    def web_login(self, shown_in: str = "") -> str:
        """A link that logs in once. It ends if the pane that it is `shown_in` gets a guest."""
        return self._logins().new_link(shown_in)

    def web_logins(self) -> Sequence[dict[str, Any]]:
        return tuple(self._logins().rows())

    def web_logout(self, id: str | None) -> None:
        """With None, it ends every login and every unused link."""
        self._logins().log_out(id)

    def share(
        self, session: str, *, write: bool = False, seconds: float | None = None
    ) -> dict[str, Any]:
        """A row of `shares`, with the guest's link as `url`."""
        return dict(self.call("share", session=session, write=write, seconds=seconds))

    def shares(self) -> Sequence[dict[str, Any]]:
        return tuple(self.call("shares"))

    def unshare(self, which: str | None = None, *, every: bool = False) -> None:
        """`which` is a link's id, or a session."""
        self.call("unshare", which=which, every=every)

    def summary(self, after: str | None = None) -> dict[str, Any]:
        """The panes by urgency. With the last answer's `mark`, it waits for a change."""
        return self._document("summary", after=after)

    def lines(
        self,
        target: str,
        *,
        start: int | None = None,
        before: int | None = None,
        after: str | None = None,
    ) -> dict[str, Any]:
        """A pane's last lines, unwrapped and with their styles.

        docs/contributing/protocol.md has the keys.
        """
        return self._document("lines", target=target, start=start, before=before, after=after)

    def _document(self, command: str, **args: Any) -> dict[str, Any]:
        import json

        return dict(json.loads(b"".join(self.stream(command, **args))))

    def _logins(self) -> Logins:
        from muxctl.web.logins import Logins

        return Logins(self._place)
