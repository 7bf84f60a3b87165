"""Which panes an agent's targets may name: any, or those of one session."""

from typing import Any

from muxctl.client import Client
from muxctl.handles import Target
from muxproto.text import quoted
from muxproto.wire.errors import NoServer, NotFound, Refused


class Reach:
    """Checks each target. With a `session`, it is spelled again so that it can mean no other."""

    def __init__(self, session: str | None) -> None:
        self.session = session
        # The panes that were last seen there. Once one has closed, nothing else says whose it was.
        self._known: set[str] = set()
        # Ids are used again after a shutdown, which the keeper's pid tells.
        self._keeper: int | None = None

    def panes(self, client: Client) -> list[dict[str, Any]]:
        """The rows of `muxctl panes --json` that are within reach."""
        try:
            rows: list[dict[str, Any]] = client.call("panes")
        except NoServer:
            return []
        if self.session is None:
            return rows
        if (keeper := client.status()["keeper_pid"]) != self._keeper:
            self._keeper, self._known = keeper, set()
        own = [row for row in rows if row["session"] == self.session]
        own_ids = {row["id"] for row in own}
        self._known -= {row["id"] for row in rows} - own_ids
        self._known |= own_ids
        return own

    def target(self, client: Client, written: str) -> Target:
        if self.session is None:
            return Target(client, written)
        rows, (name, colon, _) = self.panes(client), written.partition(":")
        for row in rows:
            if written == row["id"]:
                return Target(client, written)
            if written == row["window_id"]:
                return Target(client, f"{self.session}:{row['window']}")
        if rows and (name == self.session or (colon and not name)):
            return Target(client, self.session + written[len(name) :])
        if written in self._known:
            return Target(client, written)
        if name == self.session:
            raise NotFound(f"the session {quoted(name)} does not exist yet: 'create' makes it")
        raise self.refusal(written)

    def made(self, client: Client, pane: str) -> str:
        """A new pane is ours, even if it closes before it is ever listed."""
        if self.session is not None:
            self.panes(client)
            self._known.add(pane)
        return pane

    def run(self, client: Client, id: str) -> str:
        """A kept run's id starts with that of its pane."""
        if self.session is not None:
            pane, dash, _ = id.rpartition("-")
            if not dash:
                raise self.refusal(id)
            self.target(client, pane)  # it raises if that is out of reach
        return id

    def refusal(self, written: str) -> Refused:
        """It is the same whether or not that exists elsewhere."""
        return Refused(
            f"{quoted(written)} is not in {quoted(self.session or '')}, the only session within "
            "reach: 'list' shows its panes, and 'create' makes one"
        )
