"""Visitors who come hard on each other's heels."""

import itertools
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
import trio
from harness import wait_until_equal
from harness.waiting import TIMEOUT
from visitors import Muxd, Visitor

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


def test_every_line_of_a_loop_of_echoes_runs(mux):
    muxd, count = Muxd(mux), 600
    mux.new("a", "sh", "-c", "exec cat > got")
    loop = f'for n in $(seq {count}); do echo "send a --enter line-$n" > "$0" || exit; done'
    assert mux.spawn(["bash", "-c", loop, muxd.path]).wait(TIMEOUT) == 0
    got = mux.home / "got"
    wanted = sorted(f"line-{n}" for n in range(1, count + 1))
    wait_until_equal(lambda: got.exists() and sorted(got.read_text().split()), wanted)
