"""Which of the tables of bindings one client's keys are looked up in."""

import math
import time
from collections.abc import Container
from typing import Any, Protocol

from muxd.base.events import EventStream
from muxd.model.objects import Client, Session, WindowLink
from muxd.pane.pane import Pane
from muxd.settings import COPY_TABLE, PREFIX_TABLE, Binding, Config
from muxd.view.scene import Scene
from muxproto.ui.keynames import spelled_out
from muxproto.ui.keys import Event


class Model(Protocol):
    """What keys may know of the registry. They cannot change it."""

    config: Config
    panes: dict[str, Pane]
    events: EventStream

    def option(self, name: str, holder: Pane) -> Any: ...

    def session_by_id(self, id: str, /) -> Session | None: ...


class Tables:
    """One client's view of the settings, and the table in which its last key may be repeated."""

    def __init__(self, registry: Model, client: Client, scene: Scene) -> None:
        self._registry = registry
        self._client = client
        self._scene = scene
        # The monotonic time at which the scene's `repeating` ends, and the key that began it.
        self.repeat_until = math.inf
        self._repeated = ""

    def option(self, name: str) -> Any:
        """The option's value in the client's window."""
        return self._registry.config.option(name, *self._client.window.scopes)

    def closes_at_a_key(self, pane: Pane) -> bool:
        return pane.has_ended and self._registry.option("remain_on_exit", pane) == "key"

    def receivers(self, pane: Pane, window: WindowLink, covered: Container[Pane]) -> list[Pane]:
        return receivers(self._registry.config, pane, window, covered)

    def pane_named(self, id: str) -> Pane | None:
        """For a session's id, its current pane."""
        session = self._registry.session_by_id(id)
        return session.current.focus if session else self._registry.panes.get(id)

    @property
    def needs_extended_keys(self) -> bool:
        return self._registry.config.needs_extended_keys

    @property
    def awaits_key(self) -> bool:
        return bool(self._scene.table or self._scene.repeating)

    def end_repeat(self) -> None:
        self._scene.repeating = ""
        self.repeat_until = math.inf

    def names_of(self, event: Event, is_strict: bool = False) -> list[str]:
        """What a key may be bound as, the best first. If `is_strict`, C-i is never Tab."""
        numbered = (each.partition("=") for each in self.option("user_keys"))
        names = [f"User{at}" for at, _, text in numbered if text.encode() == event.whole]
        if is_strict and event.exact.startswith("C-") and event.key != "C-Space":
            return [*names, event.exact]
        twin = "C-@" if event.key == "C-Space" else ""
        return [*names, *filter(None, (event.exact, event.key, twin))]

    def chosen(self, event: Event, after_prefix: bool) -> Binding | None:
        """The key's binding in the table that the prefix, a command or a repeat has chosen.

        It is an empty one if that table lacks the key, and None if no table is chosen.
        """
        scene = self._scene
        repeating = scene.repeating if time.monotonic() < self.repeat_until else ""
        table = PREFIX_TABLE if after_prefix else scene.table
        scene.table = ""
        self.end_repeat()
        if not (table or repeating):
            return None
        key, names = event.key, self.names_of(event)
        binding = _bound(self.table(table or repeating), *names) or Binding()
        if binding.repeats and (milliseconds := self.option("repeat_time")):
            if not repeating or key != self._repeated:
                milliseconds = self.option("initial_repeat_time") or milliseconds
            scene.repeating = table or repeating
            self.repeat_until = time.monotonic() + milliseconds / 1000
            self._repeated = key
        if table and not binding and self.option("tmux"):
            return self.without_prefix(*names) or binding
        return binding if table or binding.repeats else None

    def in_copy_mode(self, *names: str) -> Binding | None:
        """An empty binding takes the key away from copy mode's own."""
        return copy_binding(self._registry.config, self.option("copy_keys"), *names)

    def without_prefix(self, *names: str) -> Binding | None:
        """A popup's program gets all of these keys, or fzf would lose C-j to a pane switcher."""
        table = {} if self._client.popup else self.table(self.option("key_table"))
        return _bound(table, *names)

    def title_of(self, name: str) -> str:
        """What the user has pressed or chosen, to be in this table."""
        prefixes = self._registry.config.prefixes(self._client.session.options)
        return f"{spelled_out(prefixes[0])}, then" if name == PREFIX_TABLE and prefixes else name

    def table(self, name: str) -> dict[str, Binding]:
        if name == PREFIX_TABLE:
            return self._registry.config.after_prefix(self._client.session.options)
        return self._registry.config.table(name)


def receivers(
    config: Config, pane: Pane, window: WindowLink, covered: Container[Pane]
) -> list[Pane]:
    """The pane, and then the tiled ones that get a copy of what is typed in it.

    tmux spares those that a zoom hides or a mode has `covered`, and all if this one's input is off.
    """

    def has(name: str, each: Pane) -> bool:
        return bool(config.option(name, each.options, *window.scopes))

    if pane in window.floats or not has("synchronize_panes", pane):
        return [pane]
    others = [each for each in window.tiled if each is not pane and has("synchronize_panes", each)]
    if config.option("tmux"):
        shown = (each for each in others if window.zoomed in (None, each) and each not in covered)
        others = [] if has("input_off", pane) else list(shown)
    return [pane, *others]


def _bound(table: dict[str, Binding], *names: str) -> Binding | None:
    return next(filter(None, map(table.get, (*names, "Any") if any(names) else ())), None)


def copy_binding(config: Config, keys: str, *names: str) -> Binding | None:
    """Looks in muxd's table for copy mode, and then in tmux's for these `keys`, vi or emacs."""
    of_tmux = config.table("copy-mode-vi" if keys == "vi" else "copy-mode")
    own = config.table(COPY_TABLE)
    found = [own[name] for name in names if name in own]
    found += filter(None, [_bound(of_tmux, *names)])
    found += (of_tmux[name] for name in names if name in of_tmux)
    return found[0] if found else None
