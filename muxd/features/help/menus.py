"""The menus of a pane, a window and a session. Each item shows the key that does the same."""

from functools import partial

from muxd.features.help.entries import keys_by_line
from muxd.formats.inert import inert
from muxd.input.actions import Action, Run
from muxd.input.describing import describe
from muxd.input.menu import Item
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.settings import Binding

# Command lines, which the table of descriptions names. An empty one is a rule.
_COPYING = ("copy-mode", "copy-mode --do search-up", "paste", "")
_OF_A_TILED_PANE = ("split --right", "split --down", "")
_OF_A_SPLIT_PANE = ("zoom", "float-pane", "swap", "break", "")
_OF_A_FLOATING_PANE = ("float {pane} --hide", "zoom", "float-pane", "")
_OF_ANY_PANE = ("prompt -- title --", "kill {pane}")
_OF_A_WINDOW = (
    *("window", "prompt -- rename -- {window}", "move :-", "move :+", ""),
    "kill {window}",
)
_OF_A_SESSION = (
    *("choose sessions", "sidebar", "prompt -- new", "prompt -- rename -- {session}", ""),
    *("palette", "detach", "kill {session}"),
)


def title_and_items(
    registry: Registry, client: Client, what: str, target: Target
) -> tuple[str, list[Item]]:
    window, pane, *_ = target
    lines: tuple[str, ...]
    if what == "session":
        title, lines = window.session.name, _OF_A_SESSION
    elif what == "window":
        title, lines = f"{window.index}:{window.label}", _OF_A_WINDOW
    else:
        own = _OF_A_TILED_PANE + _OF_A_SPLIT_PANE * window.is_split
        own = _OF_A_FLOATING_PANE if pane in window.floats else own
        title = f"{registry.pane_index(window, pane)} {pane.command}"
        lines = own + _COPYING * (pane in client.window) + _OF_ANY_PANE
    keys = keys_by_line(registry.config, client)

    # A pane's id does not say which session is meant, if several list its window. These do.
    variables = {"session_name": window.session.name, "window_index": str(window.index)}

    def item(line: str) -> Item:
        found = describe(Binding((line,)))
        choose = partial(list[Action], [Run(Binding((found.line,)), pane.id, variables)])
        key, pressed = keys.get(found.line, ("", ""))
        return Item(inert(found.text), key, choose, pressed)

    items = [item(line) if line else Item("") for line in lines]
    return inert(f" {title} "), items
