"""Copy mode, under tmux's names for what it can do."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from muxd.clients.histories import MessageLog
from muxd.clients.viewer import Viewer
from muxd.formats.inert import plain
from muxd.frontends.tmux import targets
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.input.copier import Copier
from muxd.input.copying.actions import action_named
from muxd.input.copying.mode import CopyMode
from muxd.model.targets import Target
from muxd.operations.clipboard import Clipboard, HowToCopy
from muxd.pane.pane import Pane
from muxd.pane.slices import run_in_slices
from muxd.screen.steps import Steps
from muxproto.commands.option import PANE
from muxproto.commands.rights import INSPECT

_COPIES = re.compile(
    r"(append-selection|copy-selection|copy-pipe|pipe|copy)(-end-of-line|-line)?(-no-clear|-and-cancel)?"
)
_SEARCHES = re.compile(r"search-(forward|backward)(|-text|-incremental)")
_READINGS = {"": "expression", "-text": "text", "-incremental": "typed"}
# Where tmux's name is for another action than muxd's key has, or depends on emacs's keys.
_OTHERWISE = {"rectangle-toggle": "block-toggle"}
_WITH_EMACS = {"next-space-end": "past-space"}


class CopyModes:
    """What `Copying` needs when no client is attached."""

    def __init__(self, clipboard: Clipboard, messages: MessageLog) -> None:
        self.keep = partial(clipboard.keep, tell=messages.add)


class Copying:
    """One pane's modes: those that all share, or else the caller's own or another client's."""

    def __init__(self, cmd: Invocation, target: Target, modes: CopyModes) -> None:
        self._keep = modes.keep
        self._cmd = cmd
        self._target = target
        self._pane = target.pane
        clients = [each for each in target.session.clients if not each.is_control]
        own = cmd.call.client if cmd.call.client in clients else None
        if own is None:
            cmd.require_owner()
            clients = [each for each in clients if each.may_type]
        copying = [each for each in clients if target.pane in cmd.viewer(each).scene.covers]
        client = own or targets.best_client(copying or clients)
        self.viewer: Viewer | None = cmd.viewer(client) if client else None
        self.covers = covers = self.viewer.scene.covers if self.viewer else cmd.jobs.world.covers
        self._copier = self.viewer.copier if self.viewer else Copier(cmd.registry, lambda: covers)
        self.keys = self._copier.keys(target.pane)

    @property
    def is_open(self) -> bool:
        return self._copier.on(self._pane) is not None

    @property
    def wants_text(self) -> bool:
        return bool((mode := self._copier.on(self._pane)) and mode.wants_text)

    def refresh(self) -> None:
        if self.viewer:
            self.viewer.refresh()

    def start_drag(self, what: str) -> None:
        """The mouse event that ran this command begins a drag, which needs no more bindings."""
        if self.viewer and self._cmd.call.pass_on:
            self.viewer.scene.drag = what
            self._cmd.call.pass_on()

    async def use(
        self,
        act: Callable[[CopyMode], Steps[None] | None],
        how: HowToCopy = HowToCopy(),  # noqa: B008
        source: Pane | None = None,
    ) -> None:
        try:
            copied = await run_in_slices(self._copier.use(self._pane, act, source))
        finally:
            self.refresh()
        if copied and self.viewer:
            self.viewer.copy(copied.encode(), how)
        elif copied:
            self._keep(replace(self._cmd.call, at=self._pane.id), copied.encode(), how)

    async def do(self, name: str, words: list[str], count: int | None) -> None:
        """As in tmux, a name that is no action's does nothing."""
        cmd, flags = self._cmd, ""
        while words and re.fullmatch(r"-[-CPo]+", words[0]):
            flags += words.pop(0)
            if flags.endswith("--"):
                break
        if name == "begin-selection" and "mouse_x" in cmd.extra:
            self.start_drag("selection")
            return
        how = HowToCopy()
        if (copies := _COPIES.fullmatch(name)) and name != "copy":
            how = self._how(copies[1], flags, words)
            act = partial(_copy, extent=copies[2], ending=copies[3])
        else:
            text = next(iter(words), "")
            text = plain(cmd.expand(text, self._target) if cmd.has("F") else text)
            action, text = self._action(name, flags, text)
            act = partial(_act, action=action, text=text, may_cancel=name.endswith("-and-cancel"))

        def prepared(mode: CopyMode) -> Steps[None]:
            if count:
                mode.repeat_next(count)
            if "mouse_moves_cursor" in cmd.extra and not name.startswith(("copy", "pipe")):
                view = mode.browser.view
                view.place(view.spot_at(int(cmd.extra["mouse_x"]), int(cmd.extra["mouse_y"])))
            return act(mode)

        await self.use(prepared, how)

    def _how(self, verb: str, flags: str, words: list[str]) -> HowToCopy:
        cmd = self._cmd
        line = None
        if "pipe" in verb:
            line = cmd.expand_for_shell(words.pop(0) if words else "", self._target)
        prefix = plain(cmd.expand(words[0], self._target)) if words else "buffer"
        only_pipes = verb == "pipe"
        return HowToCopy(
            line,
            None if only_pipes or "P" in flags else prefix,
            not (only_pipes or "C" in flags),
            appends=verb.startswith("append"),
        )

    def _action(self, name: str, flags: str, text: str) -> tuple[str, str]:
        if search := _SEARCHES.fullmatch(name):
            way = "down" if search[1] == "forward" else "up"
            if search[2] == "-incremental":  # its prompt puts a sign before what is typed
                way, text = {"+": "down", "-": "up"}.get(text[:1], way), text[1:]
            return f"search-{_READINGS[search[2]]}-{way}", text
        if name.endswith("-prompt") and "o" in flags:
            return name.replace("prompt", "output"), text
        name = name.removesuffix("-and-cancel")
        special = (_OTHERWISE | (_WITH_EMACS if self.keys == "emacs" else {})).get(name)
        needs_text = name.startswith(("goto", "jump-")) and not name.endswith(
            ("again", "reverse", "mark")
        )
        return "" if needs_text and not text else special or action_named(
            name, self.keys
        ) or "", text


def _copy(mode: CopyMode, extent: str | None, ending: str | None) -> Steps[None]:
    actions = {"-line": "copy-line", "-end-of-line": "copy-rest-of-line"}
    yield from mode.do(actions.get(extent or "", "copy-stay"))
    if not ending:
        yield from mode.do("clear-selection")
    mode.done = ending == "-and-cancel"


def _act(mode: CopyMode, action: str, text: str, may_cancel: bool) -> Steps[None]:
    """The cursor cancels only where it cannot go down, and the view once it is at the bottom."""
    view = mode.browser.view
    row = view.cursor.y - view.top
    yield from mode.do(action, text)
    if may_cancel and mode.at_bottom:
        mode.done = action != "down" or row == view.cursor.y - view.top


@command("copy-mode", right=INSPECT)
async def copy_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    source = cmd.target(PANE, "s").pane if cmd.has("s") else None
    if source and source is not target.pane:
        cmd.require_owner()
    copying = Copying(cmd, target, copy_modes)
    if cmd.has("q"):
        copying.covers.close(target.pane, every=True)
        copying.refresh()
        return
    was_open = copying.is_open

    def begin(mode: CopyMode) -> Steps[None]:
        if not was_open:
            mode.ends_at_bottom = cmd.has("e")
            mode.shows_position = not cmd.has("H")
        if cmd.has("ud"):
            yield from mode.do("page-up" if cmd.has("u") else "page-down")
            mode.done = cmd.has("d") and cmd.has("e") and mode.at_bottom

    await copying.use(begin, source=source)
    if cmd.has("MS"):
        copying.start_drag("selection" if cmd.has("M") else "slider")
