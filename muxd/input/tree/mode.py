"""The keys that all of tmux's lists share: moving, folding, tags, order, search and filter."""

from copy import copy
from functools import partial
from typing import Any

from muxd.formats.inert import inert, plain
from muxd.input.actions import Action, Show
from muxd.input.menu import Item, menu_at_mouse
from muxd.input.mouse import BUTTONS, LEFT, Mouse
from muxd.input.prompt import Question
from muxd.input.tree import drawing
from muxd.input.tree.nodes import paths
from muxd.input.tree.outline import PREVIEWS, Outline
from muxd.model.layout import Size
from muxd.view.frame import Picture
from muxd.view.scene import Look

_SAME_AS = {"k": "Up", "C-p": "Up", "j": "Down", "C-n": "Down", "C-b": "PageUp", "C-f": "PageDown"}
_SAME_AS |= {"h": "Left", "-": "Left", "l": "Right", "+": "Right", "g": "Home", "G": "End"}
_SAME_AS |= {"Escape": "q", "C-g": "q", "?": "/", "C-s": "/"}
_PREVIEW_MENU = (("Scroll Left", "<"), ("Scroll Right", ">"), None, ("Cancel", "q"))
# What is saved of it, besides the selection.
_PROGRESS = ("order", "is_reversed", "filter", "preview", "_needle", "_open", "_tagged", "_asking")


class TreeMode(Outline):
    """An outline that takes keys and the mouse."""

    def press(self, key: str) -> None:
        self.update()
        self._pressed = key
        keys = (self.source.key_of(row.node, at)[0] for at, row in enumerate(self.rows))
        if (picked := next((at for at, each in enumerate(keys) if each == key), None)) is not None:
            self.current, key = picked, "Enter"
        key = _SAME_AS.get(key, key)
        if key == "q" or not self.rows:
            self.done = True
        elif not (self._move(key) or self._arrange(key) or self._tag(key)):
            self.source.press(key, self)

    def point(self, event: Mouse) -> None:
        self.update()
        index, is_in_list = self.top + event.y, event.y <= self.height
        if not event.is_press:
            super().point(event)
        elif event.button == BUTTONS["right"]:
            self.current = index if is_in_list and index < len(self.rows) else self.current
            title = f"#[align=centre]{inert(self.node.name)}" if is_in_list else ""
            entries = self.source.menu if is_in_list else _PREVIEW_MENU
            items = [
                Item(*each, partial(self._chosen, each[1])) if each else Item("")
                for each in entries
            ]
            self.actions.append(Show(lambda _: menu_at_mouse(title, items, event.x, event.y)))
        elif event.button == LEFT and not is_in_list:
            self.source.click_preview(event.x, self)
        elif event.button == LEFT and index < len(self.rows):
            self.current = index
            if event.clicks == 2:
                self.press("Enter")

    def progress(self) -> dict[str, Any]:
        return {name: copy(getattr(self, name)) for name in _PROGRESS} | {"selected": self.node.id}

    def take_up(self, progress: dict[str, Any]) -> None:
        vars(self).update({name: progress[name] for name in _PROGRESS})
        self.update()
        if self.select(progress["selected"]) and self._asking:
            self.press(self._asking)

    def previewed(self) -> list[str]:
        self.update()
        return self.source.previewed(self.node) if self.rows and self.height < self._size[1] else []

    def picture(self, size: Size, look: Look) -> Picture:
        self._size = size
        self.update()
        self._keep_in_view()
        return drawing.picture_of(self, size, look)

    def _chosen(self, key: str) -> list[Action]:
        self.press(key)
        return []

    def _move(self, key: str) -> bool:
        row, count = self.rows[self.current], len(self.rows)
        leaps = {"PageUp": -self.height, "PageDown": self.height, "Home": -count, "End": count}
        is_open = not row.is_flat and self.is_open(row.node)
        if key in ("Up", "Down"):
            self.current = (self.current + (1 if key == "Down" else -1)) % count
        elif key == "Left" and (folded := row if is_open else row.parent):
            self._open[folded.node.id] = False
            self._list_rows(folded.node.id)
        elif key == "Right" and not (row.is_flat or is_open):
            self._open[row.node.id] = True
            self._list_rows(row.node.id)
        elif (step := (leaps | {"Left": -1, "Right": 1}).get(key)) is not None:
            self.current = min(max(self.current + step, 0), count - 1)
        else:
            return False
        self._keep_in_view()
        return True

    def _arrange(self, key: str) -> bool:
        match key:
            case "O" if self.source.orders:
                self.order = _after(self.source.orders, self.order)
            case "r":
                self.is_reversed = not self.is_reversed
            case "v":
                self.preview = _after(PREVIEWS, self.preview)
                self._list_rows(self.node.id)
            case "M--" | "M-+":
                self._open |= {node.id: key == "M-+" for node in self._nodes}
                self._list_rows(self.node.id)
            case "f":
                self.ask(
                    Question("(filter) ", self.filter),
                    partial(setattr, self, "filter"),
                    purpose="search",
                )
            case "/":
                self.ask(Question("(search) "), self._search, purpose="search")
            case "n" | "N":
                self._search(self._needle, 1 if key == "n" else -1)
            case _:
                return False
        return True

    def _tag(self, key: str) -> bool:
        """A tag replaces those of the item's parents and children."""
        row = self.rows[self.current]
        if key == "t":
            if not self._tagged.pop(row.node.id, False):
                relatives = {
                    node.id
                    for path in paths(self._nodes)
                    if any(each is row.node for each in path)
                    for node in path
                }
                self._tagged = {id: True for id in self._tagged if id not in relatives}
                self._tagged[row.node.id] = True
            self._move("Down" if self.current + 1 < len(self.rows) else "")
        elif key in ("T", "C-t"):
            self._tagged = {node.id: True for node in self._nodes if key == "C-t"}
        return key in ("t", "T", "C-t")

    def _search(self, needle: str, way: int = 1) -> None:
        """Folded nodes are searched too. Letter case counts only if the needle has a capital."""
        self._needle = needle = plain(needle)
        nodes = [path[-1] for path in paths(self._nodes)][::way]
        at = next((at for at, node in enumerate(nodes) if node.id == self.node.id), 0)
        for node in nodes[at + 1 :] + nodes[:at] if needle else ():
            text = self.source.searched(node)
            if needle in (text.lower() if needle == needle.lower() else text):
                self.select(node.id, unfolds=True)
                return


def _after(words: tuple[str, ...], word: str) -> str:
    return words[(words.index(word) + 1) % len(words)]
