"""What must happen before a caller's first session is made, for features that make sessions."""

from typing import Protocol

from muxd.operations.call import Call


class Admission(Protocol):
    """muxd/frontends/folders.py is the service."""

    async def admit(self, call: Call, takes_folders: bool) -> None:
        """Wait until the settings are ready. With `takes_folders`, look in the caller's folders."""
