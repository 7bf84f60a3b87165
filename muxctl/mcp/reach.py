"""Which panes an agent's targets may name: any, or those of one session."""

from typing import Any

from muxctl.client import Client
from muxctl.handles import Target
from muxproto.errors import NoServer, NotFound, Refused
from muxproto.text import quoted


class Reach:
    """Checks each target. With a `session`, it is spelled again so that it can mean no other."""

    def __init__(self, session: str | None) -> None:
        self.session = session
        # The panes that were ever seen there. Once one has closed, nothing else says whose it was.
        self._known: set[str] = set()

    def panes(self, client: Client) -> list[dict[str, Any]]:
        """The rows of `muxctl panes --json` that are within reach."""
        try:
            rows = client.call("panes", target=self.session)
        except (NoServer, NotFound):
            return []
        rows = [row for row in rows if self.session in (None, row["session"])]
        self._known.update(row["id"] for row in rows if self.session)
        return rows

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
        if written in self._known and _has_closed(client, written):
            return Target(client, written)
        raise self.refusal(written)

    def made(self, pane: str) -> str:
        """A new pane is ours, even if it closes before it is ever listed."""
        self._known.update([pane] if self.session else [])
        return pane

    def run(self, client: Client, id: str) -> str:
        """A kept run's id starts with that of its pane."""
        pane, dash, _ = id.rpartition("-")
        if self.session is not None and not (dash and self.target(client, pane)):
            raise self.refusal(id)
        return id

    def refusal(self, written: str) -> Refused:
        """It is the same whether or not that exists elsewhere."""
        return Refused(
            f"{quoted(written)} is not in {quoted(self.session or '')}, the only session within "
            "reach: 'list' shows its panes, and 'create' makes one"
        )


def _has_closed(client: Client, pane: str) -> bool:
    """And has not been moved to another session."""
    return all(row["id"] != pane for row in client.call("panes"))
