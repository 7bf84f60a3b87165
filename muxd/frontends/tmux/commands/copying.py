"""Copy mode, under tmux's names for what it can do."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from muxd.clients.viewer import MessageLog, Viewer
from muxd.formats.inert import plain
from muxd.frontends.tmux import targets
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.unattended import Unattended
from muxd.input.copier import Copier
from muxd.input.copying.actions import action_named
from muxd.input.copying.mode import CopyMode
from muxd.model.targets import Target
from muxd.operations.clipboard import Clipboard
from muxd.pane.slices import run_in_slices
from muxd.screen.steps import Steps
from muxproto.commands.option import PANE
from muxproto.commands.rights import INSPECT
from muxproto.wire.errors import Refused

_COPIES = re.compile(
    r"(?:append-selection|copy-selection|copy-pipe|pipe|copy)(-end-of-line|-line)?(-no-clear|-and-cancel)?"
)


class CopyModes:
    """What `Copying` needs when no client is attached."""

    def __init__(self, unattended: Unattended, clipboard: Clipboard, messages: MessageLog) -> None:
        self.unattended = unattended
        self.keep = partial(clipboard.keep, tell=messages.lines.append)


class Copying:
    """One pane's copy mode: the caller's own, another client's, or one that awaits a client."""

    def __init__(self, cmd: Invocation, target: Target, modes: CopyModes) -> None:
        self._keep = modes.keep
        self._cmd = cmd
        self._target = target
        self._pane = target.pane
        clients = [each for each in target.session.clients if not each.is_control]
        copying = [each for each in clients if target.pane in cmd.viewer(each).scene.covers]
        own = cmd.call.client if cmd.call.client in clients else None
        if own is None:
            cmd.require_owner()
        client = own or targets.best_client(copying or clients)
        self.viewer: Viewer | None = cmd.viewer(client) if client else None
        self.scene = self.viewer.scene if self.viewer else modes.unattended.scene(target.session)
        self.keys: str = cmd.registry.option("copy_keys", target.window)
        self._copier = self.viewer.copier if self.viewer else Copier(self.scene, lambda: self.keys)

    @property
    def is_open(self) -> bool:
        return self._copier.on(self._pane) is not None

    @property
    def wants_text(self) -> bool:
        return bool((mode := self._copier.on(self._pane)) and mode.wants_text)

    async def press(self, key: str) -> None:
        await self.use(lambda mode: mode.press(key))

    def close(self) -> None:
        self.scene.covers.pop(self._pane, None)
        self._refresh()

    async def use(
        self, act: Callable[[CopyMode], Steps[None] | None], line: str = "", append: bool = False
    ) -> None:
        """What is copied goes to this shell `line`, or else to `copy-command`."""
        cmd = self._cmd
        buffers = self._cmd.registry.buffers
        try:
            copied = await run_in_slices(self._copier.use(self._pane, act))
        finally:
            self._refresh()
        if copied and append and (newest := buffers.newest_unnamed()):
            cmd.require_owner()
            buffers.add(
                newest.data + copied.encode(), cmd.registry.option("buffer_limit"), newest.name
            )
        elif copied and self.viewer:
            self.viewer.copy(copied.encode(), line)
        elif copied:
            self._keep(replace(cmd.call, at=self._pane.id), copied.encode(), line)

    async def do(self, name: str, words: list[str], count: int) -> None:
        while words and re.fullmatch(r"-[-CPo]+", words[0]):
            if words.pop(0) == "--":
                break
        text = next(iter(words), "")
        cmd = self._cmd
        if (copies := _COPIES.fullmatch(name)) and name != "copy":
            line = cmd.expand_for_shell(text if "pipe" in name else "", self._target)
            await self.use(
                lambda mode: _copy(mode, *copies.groups("")), line, name.startswith("append")
            )
        elif name == "refresh-from-pane":
            self.close()
            await self.use(lambda _: None)
        else:
            action = self._action(name)
            text = plain(cmd.expand(text, self._target) if cmd.has("F") else text)
            # The prompt of an incremental search puts a sign before what is typed.
            text = text[1:] if name.endswith("-incremental") and text[:1] in "=+-" else text
            await self.use(lambda mode: _act(mode, name, action, text, count))

    def _action(self, name: str) -> str:
        bare = re.sub(r"-(and-cancel|incremental|text)$", "", name)
        bare = "rectangle-toggle" if bare in ("rectangle-on", "rectangle-off") else bare
        action = (
            "select-words" if bare == "select-word" else action_named(bare, self._copier.keys())
        )
        if action is None:
            raise Refused(f"send-keys -X {name} is not supported by muxd")
        return action

    def _refresh(self) -> None:
        if self.viewer:
            self.viewer.refresh()


def _copy(mode: CopyMode, extent: str, ending: str) -> Steps[None]:
    if extent == "-line":
        yield from mode.do("select-lines")
    yield from mode.do("copy-rest-of-line" if extent == "-end-of-line" else "copy-stay")
    if not ending:
        yield from mode.do("clear-selection")
    mode.done = ending == "-and-cancel"


def _act(mode: CopyMode, name: str, action: str, text: str, count: int) -> Steps[None]:
    wanted = {"rectangle-on": True, "rectangle-off": False}.get(name)
    if wanted is not None and mode.facts()["rectangle_toggle"] == wanted:
        return
    if count > 1:
        mode.repeat_next(count)
    yield from mode.do(action, text)
    if "down" in name and "search" not in name and mode.at_bottom and not mode.selecting:
        mode.done |= name.endswith("-and-cancel") or (mode.ends_at_bottom and "cursor" not in name)


@command("copy-mode", right=INSPECT, without="S")
async def copy_mode(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    target = cmd.target()
    if cmd.has("s") and cmd.target(PANE, "s").pane is not target.pane:
        raise Refused("copy-mode -s with another pane is not supported by muxd")
    copying = Copying(cmd, target, copy_modes)
    if cmd.has("q"):
        copying.scene.overlay = None
        copying.close()
    elif cmd.has("M"):
        if cmd.call.pass_on:
            cmd.call.pass_on()
    else:
        was_open = copying.is_open

        def begin(mode: CopyMode) -> Steps[None]:
            mode.ends_at_bottom |= cmd.has("e") and not was_open
            wanted = {"H": "" if was_open else "toggle-position", "u": "page-up", "d": "page-down"}
            for action in (action for letter, action in wanted.items() if cmd.has(letter)):
                yield from mode.do(action)

        await copying.use(begin)
