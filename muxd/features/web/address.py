"""Knows where `muxctl web` serves the page."""

from collections.abc import Iterator
from contextlib import contextmanager

from muxd.recovery.store import StateStore
from muxd.view.format_context import World


class PageAddress:
    """Formats keep the last address, so that a hook's link is right while the page restarts."""

    def __init__(self, world: World, store: StateStore) -> None:
        self._world = world
        self._entry = store.entry("web address", str)
        self._served: list[str] = []
        world.web_url = self._entry.load("")

    @property
    def now(self) -> str:
        """Empty unless the page is being served."""
        return self._world.web_url if self._served else ""

    @contextmanager
    def served_at(self, url: str) -> Iterator[None]:
        """Of several, the latest counts."""
        self._served.append(url)
        self._use(url)
        try:
            yield
        finally:
            self._served.remove(url)
            self._use([url, *self._served][-1])

    def _use(self, url: str) -> None:
        if url != self._world.web_url:
            self._world.web_url = url
            self._world.registry.revision += 1
            self._entry.save(url)
