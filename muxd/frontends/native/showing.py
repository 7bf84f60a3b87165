"""Commands that open something on a client's screen."""

import shlex
import time
from functools import partial

from muxd.clients.attachments import Attachments
from muxd.clients.histories import MessageLog
from muxd.clients.viewer import Viewer
from muxd.config.bindings import menu_items, table_name
from muxd.features.workspaces.saves import Saves
from muxd.formats.inert import inert, plain
from muxd.frontends.choices import (
    Tree,
    buffer_choices,
    id_at_depth,
    open_command_prompt,
    padded_title,
)
from muxd.input.actions import Action, Run, typed
from muxd.input.chooser import Chooser
from muxd.input.clock import Clock
from muxd.input.copying.actions import TAKE_TEXT, find_action
from muxd.input.menu import Item, Menu
from muxd.input.numbers import PaneNumbers
from muxd.input.prompt import Prompt, Question
from muxd.model.objects import Session
from muxd.operations.binding_runner import place_of
from muxd.operations.call import Call
from muxd.operations.clipboard import HowToCopy
from muxd.operations.dispatch import handles
from muxd.pane.slices import run_in_slices
from muxd.process.jobs import Jobs
from muxd.settings import Binding
from muxd.view.expansion import FormatExpansion
from muxproto.commands.rights import MANAGE
from muxproto.text import did_you_mean, quoted
from muxproto.ui.entries import DEPTHS
from muxproto.ui.listing import Listing
from muxproto.wire.errors import LimitExceeded, NotFound, UsageError

# A label, a key and a command for each item.
_MAX_MENU_WORDS = 3 * 256


def _viewer(attachments: Attachments, call: Call, session: Session | None = None) -> Viewer:
    return attachments.of(call.attached_client(session)).viewer


@handles("copy-mode")
async def copy_mode(
    call: Call,
    target: str | None,
    page_up: bool,
    action: str | None,
    text: str | None,
    *,
    attachments: Attachments,
) -> None:
    pane = call.pane(target)
    viewer = _viewer(attachments, call, call.registry.session_of(pane))
    name = find_action(action) if action else "page-up" if page_up else ""
    if text is not None and name not in TAKE_TEXT:
        raise UsageError(f"copy-mode takes --with only after --do {', '.join(TAKE_TEXT)}")
    pipe = (text or "") if name == "copy-pipe" else ""
    try:
        steps = viewer.copier.use(pane, lambda mode: mode.do(name, plain(text or "")))
        if copied := await run_in_slices(steps):
            viewer.copy(copied.encode(), HowToCopy(pipe))
            viewer.confirm_copy(copied)
    finally:
        viewer.refresh()


@handles("choose")
async def choose(call: Call, what: str | None, *, attachments: Attachments, saves: Saves) -> None:
    viewer = _viewer(attachments, call)
    registry = call.registry
    what = what or "windows"
    opener = typed(f"choose {what}")
    if what == "buffers":
        newest = registry.buffers.find(None).name
        viewer.show(Chooser(Listing(what, partial(buffer_choices, registry), newest)), opener)
        return
    client = viewer.client
    depth = DEPTHS.index(what)
    selected = id_at_depth(client.window, client.pane, depth)
    tree = Tree(registry, saves.dormant)
    viewer.show(Chooser(Listing(what, tree, selected, depth)), opener)


@handles("menu")
async def menu(
    call: Call,
    items: list[str],
    title: str | None,
    at: list[int] | None,
    *,
    attachments: Attachments,
    jobs: Jobs,
) -> None:
    if len(items) > _MAX_MENU_WORDS:
        raise LimitExceeded(f"a menu can have at most {_MAX_MENU_WORDS // 3} items")
    listed = list(menu_items(items))

    def labelled(expansion: FormatExpansion) -> list[Item]:
        """As in tmux, an item whose label comes out empty is left out."""
        place = place_of(expansion.world, call)
        found = []
        for label, key, line in listed:
            if (text := expansion.expand(label, place, call.variables)) or not label:
                run = Run(Binding((line,)), call.at, call.variables)
                found.append(Item(text, key, partial(list[Action], [run]) if line else None))
        return found

    if shown := await jobs.expanded(call.grant, labelled):
        corner = (at[0], at[1]) if at else None
        opener = _line("menu", items, title=title, at=corner and "{},{}".format(*corner))
        opener = opener._replace(at=call.at, variables=call.variables)
        _viewer(attachments, call).show(Menu(padded_title(title), shown, corner), opener)


@handles("prompt")
async def prompt(
    call: Call,
    initial: str | None,
    selected: bool,
    label: str | None,
    words: list[str] | None,
    *,
    attachments: Attachments,
) -> None:
    viewer = _viewer(attachments, call)
    if words:
        question = Question(inert(f"{label or f'({_described(words)})'} "), initial or "")
        asking = Prompt(viewer, [question], lambda texts: [typed(shlex.join([*words, *texts]))])
        asking.is_selected = selected
        viewer.show(asking, _line("prompt", words, label=label))
    else:
        open_command_prompt(viewer, call, initial or "").is_selected = selected


@handles("confirm")
async def confirm(
    call: Call, label: str | None, words: list[str], *, attachments: Attachments
) -> None:
    def answered(texts: list[str]) -> list[Action]:
        return [typed(shlex.join(words))] if texts[0] in ("y", "Y") else []

    viewer = _viewer(attachments, call)
    question = Question(inert(f"{label or _described(words)}? (y/n) "))
    opener = _line("confirm", words, label=label)
    viewer.show(Prompt(viewer, [question], answered, "character"), opener)


def _described(words: list[str]) -> str:
    return plain(" ".join(word for word in words if word != "--"))


@handles("message")
async def message(call: Call, text: str, target: str | None, *, attachments: Attachments) -> None:
    """With no client attached this does nothing, so a hook need not check first."""
    if call.client and target is None:
        _viewer(attachments, call).tell(text)
        return
    call.grant.require(MANAGE, "message")
    if not call.has_place(target):
        for session in call.sessions():
            call.registry.tell(session, text)
    else:
        call.registry.tell(call.target(target).session, text)


@handles("table")
async def table(call: Call, name: str, *, attachments: Attachments) -> None:
    viewer = _viewer(attachments, call)
    tables = call.registry.config.keys
    if (table := table_name(name)) not in tables:
        raise NotFound(
            f"no table {quoted(name)}: {did_you_mean(name, tables)}'bind --table' makes one"
        )
    viewer.scene.table = table
    viewer.refresh()


@handles("numbers")
async def numbers(call: Call, *, attachments: Attachments) -> None:
    viewer = _viewer(attachments, call)
    until = time.monotonic() + viewer.option("display_panes_time") / 1000
    viewer.show(PaneNumbers(until, lambda number: [typed(f"focus :.{number}")]), typed("numbers"))


@handles("clock")
async def clock(call: Call, target: str | None, *, attachments: Attachments) -> None:
    pane = call.pane(target)
    viewer = _viewer(attachments, call, call.registry.session_of(pane))
    mode = Clock()
    mode.opener = typed("clock")
    viewer.scene.covers.open(pane, mode)
    viewer.refresh()


@handles("messages")
async def messages(call: Call, *, log: MessageLog) -> list[str]:
    return log.lines


@handles("redraw")
async def redraw(call: Call, *, attachments: Attachments) -> None:
    if display := _viewer(attachments, call).display:
        display.redraw()


def _line(command: str, words: list[str], **options: str | None) -> Run:
    given = (f"--{name}={value}" for name, value in options.items() if value)
    return typed(shlex.join([command, *given, "--", *words]))
