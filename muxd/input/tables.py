"""Which of the tables of bindings one client's keys are looked up in."""

import time
from collections.abc import Callable
from typing import Any

from muxd.model.objects import Client, WindowLink
from muxd.pane.pane import Pane
from muxd.settings import COPY_TABLE, PREFIX_TABLE, Binding, Config
from muxd.view.scene import Scene


class Tables:
    """One client's view of the settings, and the table in which its last key may be repeated."""

    def __init__(self, config: Callable[[], Config], client: Client, scene: Scene) -> None:
        self._config = config
        self._client = client
        self._scene = scene
        # The table whose keys need no prefix just now, and the monotonic time when that ends.
        self.repeat = ("", 0.0)

    def option(self, name: str) -> Any:
        """The option's value in the client's window."""
        return self._config().option(name, *self._client.window.scopes)

    def is_synchronized(self, pane: Pane, window: WindowLink) -> bool:
        return bool(self._config().option("synchronize_panes", pane.options, *window.scopes))

    @property
    def awaits_key(self) -> bool:
        return bool(self._scene.table) or time.monotonic() < self.repeat[1]

    def chosen(self, key: str, after_prefix: bool) -> Binding | None:
        """The key's binding in the table that the prefix, a command or a repeat has chosen.

        It is an empty one if that table lacks the key, and None if no table is chosen.
        """
        repeating = self.repeat[0] if time.monotonic() < self.repeat[1] else ""
        table = PREFIX_TABLE if after_prefix else self._scene.table
        self._scene.table = ""
        self.repeat = ("", 0.0)
        bindings = self._table(table or repeating)
        binding = bindings.get(key) or bindings.get("Any") or Binding()
        if binding.repeats:
            self.repeat = table or repeating, time.monotonic() + self.option("repeat_time") / 1000
        return binding if table or binding.repeats else None

    def in_copy_mode(self, key: str) -> Binding | None:
        """An empty binding takes the key away from copy mode's own."""
        return copy_binding(self._config(), self.option("copy_keys"), key)

    def without_prefix(self, key: str) -> Binding | None:
        """A popup's program gets all of these keys, or fzf would lose C-j to a pane switcher."""
        if self._client.popup:
            return None
        binding = self._table(self.option("key_table")).get(key)
        return binding if binding and not binding.built_in else None

    def _table(self, name: str) -> dict[str, Binding]:
        if name == PREFIX_TABLE:
            return self._config().after_prefix(self._client.session.options)
        return self._config().table(name)


def copy_binding(config: Config, keys: str, key: str) -> Binding | None:
    """Looks in muxd's table for copy mode, and then in tmux's for these `keys`, vi or emacs."""
    of_tmux = config.table("copy-mode-vi" if keys == "vi" else "copy-mode")
    binding = config.table(COPY_TABLE).get(key, of_tmux.get(key))
    return None if binding is not None and binding.built_in else binding
