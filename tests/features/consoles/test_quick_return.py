"""Visitors who come hard on each other's heels.

`autojump_clock` moves only once the device has nothing left to do, so a sleep here takes no time.
"""

import itertools
from contextlib import ExitStack, closing
from unittest.mock import Mock

import pytest
import trio
from harness import wait_until_equal
from harness.visitors import Muxd, Visitor
from harness.waiting import TIMEOUT

from muxd.features.consoles.device import Device
from muxd.features.consoles.slave import CLOSE, OPEN, Slave


@pytest.fixture
def visits():
    return []


@pytest.fixture
async def device(visits):
    def begin():
        visits.append(Mock())
        return visits[-1]

    with closing(Device.create()) as device:
        device.open(begin)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(device.serve)
            yield device
            nursery.cancel_scope.cancel()


def ended(visits):
    return [visit.left.called for visit in visits]


@pytest.mark.parametrize("step", ["probe", "_let_go", "_open"])
@pytest.mark.parametrize("probe", range(3))
async def test_a_visitor_who_comes_during_a_probe_gets_a_new_visit(
    device, visits, probe, step, monkeypatch, autojump_clock
):
    original, probes = getattr(Slave, step), itertools.count()

    def interrupted(slave):
        if next(probes) == probe:
            opened.enter_context(Visitor(device.name))
        return original(slave)

    with ExitStack() as opened:
        with Visitor(device.name):
            await trio.sleep(1)
        monkeypatch.setattr(Slave, step, interrupted)
        await trio.sleep(1)
        assert ended(visits) == [True, False]


async def test_passers_by_do_not_end_the_visit_of_one_whose_open_was_merged(
    device, visits, autojump_clock
):
    with Visitor(device.name):
        for _ in range(5):
            with Visitor(device.name):
                await trio.sleep(0.01)
            await trio.sleep(0.01)
        assert ended(visits) == [False]


def test_a_probe_leaves_other_peoples_passages_in_order():
    with Visitor("/dev/ptmx") as master, closing(Slave(master.fd)) as slave:
        with Visitor(slave.name):
            pass
        assert not slave.probe()
        assert slave.opens_and_closes() == OPEN + CLOSE


def test_every_line_of_a_loop_of_echoes_runs(mux):
    muxd, count = Muxd(mux), 600
    mux.new("a", "sh", "-c", "exec cat > got")
    loop = f'for n in $(seq {count}); do echo "send a --enter line-$n" > "$0" || exit; done'
    assert mux.spawn(["bash", "-c", loop, muxd.path]).wait(TIMEOUT) == 0
    got = mux.home / "got"
    wanted = sorted(f"line-{n}" for n in range(1, count + 1))
    wait_until_equal(lambda: got.exists() and sorted(got.read_text().split()), wanted)
