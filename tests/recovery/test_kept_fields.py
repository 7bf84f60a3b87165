"""Each field of the model says how long it lasts, and then does."""

import dataclasses
import tomllib
from types import SimpleNamespace
from typing import Annotated, get_args, get_origin

import msgpack
import pytest
from harness.offline import new_pane

from muxd.base.events import EventStream
from muxd.base.kept import BY_REFERENCE, IN_MEMORY, ON_DISK, marked_fields
from muxd.features.workspaces.placing import make_session
from muxd.features.workspaces.plans import reader, writer
from muxd.features.workspaces.starting import give_settings
from muxd.features.workspaces.survey import Survey
from muxd.model.floating import Floating, Modality, Popup
from muxd.model.grants import READ_ONLY
from muxd.model.objects import Client, Session, Window, WindowLink
from muxd.model.registry import Registry
from muxd.operations import arranging, creating, viewing
from muxd.pane.pane import Pane
from muxd.recovery.sessions import session_from, session_record
from muxd.screen.answers import Appearance
from muxd.settings import Config

KINDS = [Session, WindowLink, Window, Client, Pane]
# For the fields whose type alone does not say what a good value is.
SAMPLES = {
    "options": {"@mine": "x"},
    "environment": {b"A": b"b"},
    "directory": b"/tmp",
    "size": (90, 30),
    "pinned": (90, 30),
    "grant": READ_ONLY,
    "appearance": Appearance(1, 2, True, "dark"),
    "title_row": "top",
    "pane_order": (0, 1),
    "window_sizes": {"@0": (70, 20)},
}


def sample(name, kind):
    if name in SAMPLES:
        return SAMPLES[name]
    kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    known = {bool: True, int: 7, float: 7.5, str: f"a {name}", bytes: b"x"}
    assert kind in known, f"add a value for {name} to SAMPLES"
    return known[kind]


def new_panes():
    panes = {number: new_pane(number) for number in range(5)}
    for pane in panes.values():
        pane.program.status = 0  # or the session could not have an exit status
    return panes


def parts_of(session):
    window = session.windows[0]
    clients = session.all_clients
    return [session, window, window.contents, clients and clients[0], window.panes[0]]


def build(registry, mark):
    """A session in which no field with that mark has its default."""
    panes = new_panes()
    session = creating.create(registry, "main", panes[0])
    arranging.put_beside(registry, panes[1], panes[0], arranging.Placement())
    session.visit(creating.add_window(registry, session, panes[2], (80, 24), index=9))
    viewing.join(registry, client := Client("c", session.windows[0], panes[1], (80, 24)))
    viewing.focus(registry, client, panes[1])
    arranging.zoom(registry, client.window, panes[1])
    creating.open_popup(registry, client, Popup(panes[3], Floating(title="t"), Modality(True)))
    creating.place(registry, panes[4], client.window, Floating("9x50%", (1, 2), True, True))
    for part in parts_of(session):
        for name, kind in marked_fields(type(part), mark).items():
            setattr(part, name, sample(name, kind))
    return session


def values(session, mark):
    return [
        {name: plain(getattr(part, name)) for name in marked_fields(type(part), mark)}
        for part in parts_of(session)
        if part
    ]


def plain(value):
    """With each object of the model replaced by what identifies it."""
    if isinstance(value, (*KINDS,)):
        return value.id
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {plain(key): plain(each) for key, each in value.items()}
    return plain(value.panes) if hasattr(value, "panes") else value


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_every_field_has_a_mark(kind):
    fields = dataclasses.fields(kind)
    assert not [each.name for each in fields if get_origin(each.type) is not Annotated]


@pytest.mark.parametrize("mark", [IN_MEMORY, BY_REFERENCE])
def test_kept_fields_come_through_a_crash(mark):
    session = build(Registry(Config(), EventStream()), IN_MEMORY)
    record = msgpack.unpackb(msgpack.packb(session_record(session)))
    again = session_from(record, Registry(Config(), EventStream()), new_panes())
    assert values(again, mark) == values(session, mark)


async def test_fields_that_are_kept_on_disk_come_through_a_reboot():
    registry = Registry(Config(), EventStream())
    nothing_waits = SimpleNamespace(of=lambda _: None)
    survey = Survey(registry, SimpleNamespace(instance="i"), nothing_waits)
    session = build(registry, ON_DISK)
    session.all_clients.clear()
    (table,) = tomllib.loads(writer.save([survey.exact_plan(session)], {}).decode())["sessions"]
    plan, panes = reader.read_saved(table), new_panes()
    for key, pane_plan in plan.panes.items():
        give_settings(panes[key], pane_plan)
    again = make_session(Registry(Config(), EventStream()), plan, {}, panes)
    assert values(again, ON_DISK) == values(session, ON_DISK)
