"""A visitor who opens a device just as it is looking whether the last one has gone."""

import itertools
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
import trio
from harness.waiting import TIMEOUT
from visitors import Visitor

from muxd.console.device import Device
from muxd.console.slave import Slave


@pytest.mark.parametrize("step", ["is_visited", "_let_go", "_open"])
@pytest.mark.parametrize("look", [0, 1], ids=["at the departure", "once all is quiet"])
async def test_a_visitor_who_comes_during_a_look_gets_a_new_visit(look, step, monkeypatch):
    device, (begun, visits) = Device.create(), trio.open_memory_channel(9)
    original, looks = getattr(Slave, step), itertools.count()

    def begin():
        begun.send_nowait(visit := Mock())
        return visit

    def interrupted(slave):
        if next(looks) == look:
            opened.enter_context(Visitor(device.name))
        return original(slave)

    with ExitStack() as opened, trio.fail_after(TIMEOUT):
        opened.callback(device.close)
        device.open(begin)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(device.serve)
            with Visitor(device.name):
                first = await visits.receive()
            monkeypatch.setattr(Slave, step, interrupted)
            second = await visits.receive()
            nursery.cancel_scope.cancel()
        assert first.left.called and not second.left.called
