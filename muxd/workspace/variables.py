"""Gives a restored session the variables of the workspace file that it was made from.

Variables often hold secrets, so a save has only where they came from. That is kept among the
options of the session and of each pane, and so goes wherever a pane is moved.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from urllib.parse import quote_from_bytes, unquote_to_bytes

from muxd.session.rules import DEFAULT_SIZE
from muxd.settings import SOURCE, Options
from muxd.workspace.plan import PanePlan, SessionPlan
from muxd.workspace.reader import read_text
from muxproto.errors import MuxError
from muxproto.files import read_workspace
from muxproto.text import printable, quoted


def noting_source(plan: SessionPlan, path: bytes) -> SessionPlan:
    """For a plan that has just been read from this file."""
    source = (quote_from_bytes(path), plan.name)

    def noted(key: int, pane: PanePlan) -> PanePlan:
        options = pane.options | {SOURCE: (*source, str(key))}
        return replace(pane, options=options) if pane.environment else pane

    options = plan.options | {SOURCE: source} if plan.environment else plan.options
    return _with_panes(replace(plan, options=options), noted)


def with_variables(saved: SessionPlan) -> tuple[SessionPlan, list[str]]:
    """Reads the files again, so it is for a thread. Also returns what could not be read."""
    troubles: list[str] = []

    @cache
    def written(file: str, name: str) -> SessionPlan | None:
        path = unquote_to_bytes(file)
        try:
            sessions = read_text(read_workspace(path), path, DEFAULT_SIZE)
            if (session := next((each for each in sessions if each.name == name), None)) is None:
                raise MuxError(f"it no longer has a session {quoted(name)}")
        except MuxError as error:
            trouble = f"the variables from {os.fsdecode(path)} are not set: {error}"
            troubles.append(printable(trouble))
            return None
        return session

    def provided(_: int, pane: PanePlan) -> PanePlan:
        """The file may have been edited, so a pane's name counts for more than its place."""
        if not ((source := _source(pane.options)) and (session := written(*source[:2]))):
            return pane
        namesakes = {str(k): each for k, each in session.panes.items() if each.name == pane.name}
        if found := namesakes.get(source[-1]) or next(iter(namesakes.values()), None):
            return replace(pane, environment=found.environment)
        troubles.append(f"{quoted(pane.name)} has left its workspace file, and has no variables")
        return pane

    source = _source(saved.options)
    if session := source and written(*source[:2]):
        saved = replace(saved, environment=session.environment)
    return _with_panes(saved, provided), troubles


def _source(options: Options) -> tuple[str, ...]:
    """The file, the session's name there, and for a pane its number."""
    source = options.get(SOURCE)
    return source if isinstance(source, tuple) and len(source) > 1 else ()


def _with_panes(plan: SessionPlan, changed: Callable[[int, PanePlan], PanePlan]) -> SessionPlan:
    windows = (
        replace(window, panes={key: changed(key, pane) for key, pane in window.panes.items()})
        for window in plan.windows
    )
    return replace(plan, windows=tuple(windows))
