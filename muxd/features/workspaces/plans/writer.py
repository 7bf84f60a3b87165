"""Writes plans as TOML that reader.py reads back. The environment is never written."""

import os
from collections.abc import Iterable

import tomli_w

from muxd.features.workspaces.plans.commands import can_be_typed, shown
from muxd.features.workspaces.plans.plan import Command, SessionPlan, WindowPlan
from muxd.model.layout import Node
from muxd.settings import HIDDEN, INERT, SOURCE, Options
from muxproto.files.saves import VERSION, Table


def workspace_file(session: SessionPlan, folder: bytes) -> bytes:
    """For `save`. Directories in the file's folder are relative, so that it can move with them."""
    return _dumped(_Writer(session, is_save=False).session(folder))


def save(
    sessions: Iterable[SessionPlan],
    written: dict[int, tuple[SessionPlan, bytes]],
    /,
    **about: object,
) -> bytes:
    """`written` remembers each session's text, so that only those that have changed cost time."""
    before = written.copy()
    written.clear()
    for plan in sessions:
        if (known := before.get(id(plan))) is None:
            table = _Writer(plan, is_save=True).session(b"")
            known = plan, b"\n" + _as_toml({"sessions": [table]})
        written[id(plan)] = known  # the plan is kept so that its id is not used again
    return _dumped(about) + b"".join(text for _, text in written.values())


def _dumped(document: Table) -> bytes:
    return _as_toml({"version": VERSION, **document})


def _as_toml(document: Table) -> bytes:
    return tomli_w.dumps(document).encode(errors="replace")


class _Writer:
    """Writes one session. The weights in its trees must be whole cells."""

    def __init__(self, session: SessionPlan, is_save: bool) -> None:
        self._session = session
        self._is_save = is_save

    def session(self, folder: bytes) -> Table:
        session = self._session
        return _given(
            name=session.name,
            directory=_word(_relative(session.directory, folder)),
            **self._own(
                id=session.id,
                group=session.group or None,
                saved_at=session.saved_at,
                was_named=session.was_named or None,
                stopped=session.was_stopped,
            ),
            **session.kept,
            options=self._options(session.options),
            windows=list(map(self._window, session.windows)),
        )

    def _window(self, window: WindowPlan) -> Table:
        tree = self._part(window, window.tree)
        return _given(
            name=window.name,
            index=window.index,
            size="{}x{}".format(*window.size),
            pinned=window.is_pinned,
            focus=window.is_current,
            **window.kept,
            **self._own(id=window.id),
            options=self._options(window.options),
            **({"panes": [tree]} if isinstance(window.tree, int) else tree),
            floating=[self._floating(window, key) for key in window.floats] or None,
        )

    def _floating(self, window: WindowPlan, key: int) -> Table:
        floating = window.floats[key]
        return (
            self._part(window, key)
            | _given(
                size=floating.size,
                at=floating.at and "{},{}".format(*floating.at),
                hidden=floating.is_hidden,
            )
            | {"follow": floating.follows}
        )

    def _part(self, window: WindowPlan, node: Node) -> Table:
        if not isinstance(node, int):
            parts = [
                {"size": round(weight) - 1, **self._part(window, child)}
                for child, weight in zip(node.children, node.weights, strict=True)
            ]
            return {"columns" if node.across else "rows": parts}
        pane = window.panes[node]
        folder = self._session.directory
        implied_name = "" if self._is_save else shown(pane.command)
        directory = _word(_relative(pane.directory, folder)) if pane.directory != folder else None
        command = pane.command
        if isinstance(command, str) and not (self._is_save or can_be_typed(command)):
            command = (*(pane.shell[:1] or [b"sh"]), b"-c", command.encode())
        is_exact = {"exact": not pane.is_guess} if command else {}
        return _given(
            name=None if pane.name in ("", implied_name) else pane.name,
            title=pane.title or None,
            directory=directory,
            shell=_command(pane.shell),
            command=_command(command),
            focus=node == window.focus and len(window.panes) > 1,
            zoom=node == window.zoomed,
            **self._own(id=node, history=pane.history or None),
            **pane.kept,
            options=self._options(pane.options),
        ) | self._own(**is_exact)

    def _own(self, **entries: object) -> Table:
        """The keys that only a save has."""
        return entries if self._is_save else {}

    def _options(self, options: Options) -> Table | None:
        """Without the variables that are kept among them."""
        left_out = (HIDDEN, INERT) if self._is_save else (HIDDEN, INERT, SOURCE)
        names = (name for name in options if not name.startswith(left_out))
        return {name: options[name] for name in names} or None


def _given(**entries: object) -> Table:
    return {key: value for key, value in entries.items() if not (value is None or value is False)}


def _relative(path: bytes, folder: bytes) -> bytes:
    if folder in (b"", b"/") or os.path.commonpath([path, folder]) != folder:
        return path
    relative = os.path.relpath(path, folder)
    return b"./" + relative if relative.startswith(b"~") else relative


def _word(word: bytes) -> str | Table:
    try:
        return word.decode()
    except UnicodeDecodeError:
        return {"hex": word.hex()}


def _command(command: Command) -> object:
    return (command if isinstance(command, str) else list(map(_word, command))) or None
