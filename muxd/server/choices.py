"""What the chooser lists: the tree of sessions, windows and panes, or the buffers."""

from collections.abc import Callable
from operator import attrgetter

from muxd.keys.chooser import Choice
from muxd.pane.pane import Pane
from muxd.session.model import Session, Window
from muxd.session.registry import Registry


class Tree:
    """The sessions as choices, which are made again whenever the model has changed."""

    def __init__(
        self, registry: Registry, name_of: Callable[[Window], str] = attrgetter("label")
    ) -> None:
        self._registry, self._revision, self._name_of = registry, -1, name_of
        self._choices: list[Choice] = []

    def __call__(self) -> list[Choice]:
        if self._revision != self._registry.revision:
            self._revision = self._registry.revision
            self._choices = list(map(self._session, self._registry.running()))
        return self._choices

    def _session(self, session: Session) -> Choice:
        count, attached = len(session.windows), "  (attached)" if session.clients else ""
        name, remark = session.name, f"{count} window{'' if count == 1 else 's'}{attached}"
        choice = _choice(session.id, name, f"{name:<16} ", name, session.current.focus)
        return choice._replace(children=list(map(self._window, session.windows)), remark=remark)

    def _window(self, window: Window) -> Choice:
        label, panes = self._name_of(window), window.panes
        first = self._registry.option("pane_base_index", window)
        text = f"{window.index}:{label:<12} {_directory(window.focus)}"
        children = [_pane(pane, index) for index, pane in enumerate(panes, first) if len(panes) > 1]
        choice = _choice(window.id, window.id, text, label, window.focus)
        return choice._replace(
            children=children, remark=f"  {len(panes)} panes" if children else ""
        )


def buffer_choices(registry: Registry) -> list[Choice]:
    return [
        Choice(
            each.name,
            f"{each.name:<12} {len(each.data):>8}  {each.sample}",
            pick=["paste", f"--buffer={each.name}"],
            kill=["buffer", "--delete", "--", each.name],
            name=each.name,
        )
        for each in registry.buffers
    ]


def _pane(pane: Pane, index: int) -> Choice:
    title = pane.screen.title
    text = f"{index}:{pane.command:<10} {pane.id:<8} {_directory(pane)}  {title}"
    return _choice(pane.id, pane.id, text, pane.id, pane)._replace(rename=())


def _choice(id: str, target: str, text: str, name: str, shown: Pane) -> Choice:
    pick, kill, rename = ([command, "--", target] for command in ("switch", "kill", "rename"))
    return Choice(id, text, pick, kill, rename, name, shown.id)


def _directory(pane: Pane) -> str:
    return pane.directory.current().decode(errors="replace")
