"""Runs tmux's hooks for what the model announces. Those that follow a command are the runner's."""

from collections.abc import Callable
from functools import partial

import trio

from muxd.features.hooks.hooks import Hooks
from muxd.features.hooks.targets import hook_client, hook_target
from muxd.frontends.tmux.option_store import hook_lines
from muxd.frontends.tmux.runner import ScriptRunner
from muxd.frontends.tmux.script_state import ScriptOutput, ScriptState
from muxd.model import differences as changes
from muxd.model.events import (
    Alerted,
    ClientChanged,
    ClientResized,
    ClipboardSet,
    PaneModeChanged,
    PaneUnfocused,
)
from muxd.model.objects import Client
from muxd.model.public_events import PublicEvent
from muxd.model.registry import Registry
from muxd.model.targets import Target, latest
from muxd.operations.call import Call
from muxproto.wire.errors import MuxError

# tmux's hooks for each of muxd's public events.
_PUBLIC = {
    "client_attached": ("client-session-changed", "client-attached"),
    "client_detached": ("client-detached",),
    "client_switched": ("client-session-changed",),
    "pane_focused": ("pane-focus-in",),
    "pane_exited": ("pane-exited",),
    "session_closed": ("session-closed",),
    "session_created": ("session-created",),
    "session_renamed": ("session-renamed",),
    "title": ("pane-title-changed",),
    "window_renamed": ("window-renamed",),
}


class EventHooks:
    """Puts tmux's hooks in the queue of muxd's own, which limits and orders them."""

    def __init__(self, registry: Registry, hooks: Hooks, runner: ScriptRunner) -> None:
        self._registry = registry
        self._hooks = hooks
        self._runner = runner
        # As in tmux, what a hook's own commands do sets off no other hook.
        self._running: set[trio.lowlevel.Task] = set()
        listen, fire = registry.events.subscribe, self._fire
        listen(PublicEvent, self._public)
        listen(ClientResized, lambda e: fire("client-resized", e.session, client=e.client))
        listen(PaneUnfocused, lambda e: fire("pane-focus-out", pane=e.pane))
        listen(changes.WindowSelected, lambda e: fire("session-window-changed", e.session))
        listen(changes.WindowLinked, lambda e: fire("window-linked", e.session, e.window))
        listen(
            changes.WindowUnlinked,
            lambda e: fire("window-unlinked", e.session, e.window, was=e.name),
        )
        listen(changes.PaneSelected, lambda e: fire("window-pane-changed", window=e.window))
        listen(changes.LayoutChanged, self._layout_changed)
        listen(Alerted, lambda e: fire(f"alert-{e.kind}", e.session, e.window))
        listen(PaneModeChanged, lambda e: fire("pane-mode-changed", pane=e.pane))
        listen(ClipboardSet, lambda e: fire("pane-set-clipboard", pane=e.pane))
        listen(ClientChanged, self._client_changed)

    def _client_changed(self, event: ClientChanged) -> None:
        if client := self._registry.client_by_id(event.client):
            self._fire(f"client-{event.how}", client.session.id, client=client.id)
            if event.how.startswith("focus"):
                self._fire(f"pane-{event.how}", pane=client.pane.id)

    def _layout_changed(self, event: changes.LayoutChanged) -> None:
        for name in ("window-layout-changed", "window-resized")[: 1 + event.resized]:
            self._fire(name, window=event.window)

    def _public(self, event: PublicEvent) -> None:
        fields, context = event.fields, event.context
        session, pane = fields.get("session") or "", fields.get("pane", "")
        for name in _PUBLIC.get(event.name, ()):
            if name == "session-closed":
                self._fire(name, context, was=session)
                continue
            name = "pane-died" if name == "pane-exited" and self._remains(pane) else name
            self._fire(
                name, session, fields.get("window_id") or context, pane, fields.get("client", "")
            )

    def _remains(self, pane_id: str) -> bool:
        pane = self._registry.panes.get(pane_id)
        return (
            pane in self._registry.windows
            and self._registry.option("remain_on_exit", pane) != "off"
        )

    def _fire(
        self,
        name: str,
        session: str = "",
        window: str = "",
        pane: str = "",
        client: str = "",
        was: str = "",
    ) -> None:
        """The session is given by name or id, and the rest by id. `was` is a closed one's name."""
        registry = self._registry
        own = registry.sessions.get(session) or registry.session_by_id(session)
        target = hook_target(registry, own, window, pane, None)
        if target is None and (last_used := latest(registry.sessions.values())):
            target = hook_target(registry, last_used, "", "", None)
        if not hook_lines(registry, name, target):
            return
        if self._running and trio.lowlevel.current_task() in self._running:
            return
        known = registry.client_by_id(client)
        shown = registry.window_by_id(window) or (target.window if target and pane else None)
        variables = {"hook_pane": pane, "hook_client": known.name if known else ""}
        if session:
            variables |= {
                "hook_session": own.id if own else session,
                "hook_session_name": own.name if own else was,
            }
        if shown or window:
            variables |= {
                "hook_window": shown.id if shown else window,
                "hook_window_name": shown.label if shown else was,
            }
        self._hooks.add(
            name, own.name if own else "", partial(self._act, name, target, known, variables)
        )

    async def _act(
        self,
        name: str,
        target: Target | None,
        client: Client | None,
        variables: dict[str, str],
        under_way: Callable[[], None],
    ) -> None:
        target = target if target and target.is_there else None
        client = hook_client(self._registry, client.id) if client else None
        call = Call(self._registry, client=client, under_way=under_way, in_tmux=True)
        state = ScriptState(call, ScriptOutput())
        task = trio.lowlevel.current_task()
        self._running.add(task)
        try:
            await self._runner.run_hook(name, target, state, variables)
        finally:
            self._running.remove(task)
        if state.output.errors:
            raise MuxError(state.output.errors[0])
