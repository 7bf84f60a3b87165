"""Gives a restored session the variables of the workspace file that it was made from.

Variables often hold secrets, so a save has only where they came from. That is kept among the
options of the session and of each pane, and so goes wherever a pane is moved.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from urllib.parse import quote_from_bytes, unquote, unquote_to_bytes

from muxd.features.workspaces.plans.plan import PanePlan, SessionPlan
from muxd.features.workspaces.plans.reader import read_text
from muxd.model.rules import DEFAULT_SIZE
from muxd.settings import SOURCE, Options
from muxproto.files.reading import read_workspace
from muxproto.text import printable, quoted
from muxproto.wire.errors import MuxError


def noting_source(plan: SessionPlan, path: bytes) -> SessionPlan:
    """For a plan that has just been read from this file."""
    source = (quote_from_bytes(path), plan.name)
    identities = _identities(plan)

    def noted(key: int, pane: PanePlan) -> PanePlan:
        own = (*source, identities[key]) if pane.environment else source
        has_any = pane.environment or plan.environment
        return replace(pane, options=pane.options | {SOURCE: own}) if has_any else pane

    options = plan.options | {SOURCE: source} if plan.environment else plan.options
    return _with_panes(replace(plan, options=options), noted)


def _identities(plan: SessionPlan) -> dict[int, str]:
    """What tells each pane of a file from the others, even after the file has been edited.

    Panes that are alike go by their order, but only while there are as many of them.
    """
    alike = defaultdict[str, list[int]](list)
    for window in plan.windows:
        for key, pane in window.panes.items():
            traits = repr((window.name, pane.name, pane.directory))
            alike[f"{zlib.crc32(traits.encode()):08x}"].append(key)
    return {
        key: f"{traits} {at} of {len(keys)}"
        for traits, keys in alike.items()
        for at, key in enumerate(keys, 1)
    }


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
        if not ((source := _source(pane.options)) and (session := written(*source[:2]))):
            return pane
        panes = session.panes
        same = [panes[key] for key, each in _identities(session).items() if each in source[2:]]
        same = same or [each for each in panes.values() if pane.name and each.name == pane.name]
        if len(same) != 1 and source[2:]:
            troubles.append(
                f"a pane's own variables are not set: {quoted(unquote(source[0]))} has changed"
            )
        own = same[0].environment if len(same) == 1 else {}
        return replace(pane, environment=session.environment | own)

    source = _source(saved.options)
    if session := source and written(*source[:2]):
        saved = replace(saved, environment=session.environment)
    return _with_panes(saved, provided), troubles


def _source(options: Options) -> tuple[str, ...]:
    """The file, the session's name there, and the identity of a pane with its own variables."""
    source = options.get(SOURCE)
    return source if isinstance(source, tuple) and len(source) > 1 else ()


def _with_panes(plan: SessionPlan, changed: Callable[[int, PanePlan], PanePlan]) -> SessionPlan:
    windows = (
        replace(window, panes={key: changed(key, pane) for key, pane in window.panes.items()})
        for window in plan.windows
    )
    return replace(plan, windows=tuple(windows))
