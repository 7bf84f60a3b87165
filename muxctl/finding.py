"""The methods that read the command log and search histories, for a client or for one target."""

from __future__ import annotations

from muxctl.values import pattern_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Sequence
    from typing import Any


class Finding:
    """On a `Client` these cover every pane, and with `all` every host of the config too."""

    def log(
        self,
        *,
        failed: bool = False,
        since: float | None = None,
        limit: int | None = None,
        all: bool = False,
    ) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl log --json`, oldest first. `since` is an age in seconds."""
        return self._find("log", all, {"failed": failed, "since": since, "limit": limit})

    def search(
        self,
        pattern: str | re.Pattern[str],
        *,
        ignore_case: bool = False,
        fixed: bool = False,
        limit: int | None = None,
        all: bool = False,
    ) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl search --json`, newest first."""
        how = {"ignore_case": ignore_case, "fixed": fixed, "limit": limit}
        return self._find("search", all, {"pattern": pattern_text(pattern), **how})

    def _find(self, command: str, all: bool, args: dict[str, Any]) -> Sequence[dict[str, Any]]:
        raise NotImplementedError
