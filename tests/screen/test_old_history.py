"""A very long history, reflowed a little at a time, ends as the engine's reflow leaves it."""

import random

import pytest
from harness.offline import OfflinePane

from muxd.screen import old_history, screen
from muxd.screen.steps import at_once

LINES = 4000


@pytest.fixture(autouse=True)
def small_groups(monkeypatch):
    monkeypatch.setattr(old_history, "_GROUP_CELLS", 100_000)
    monkeypatch.setattr(old_history, "_NEWEST_CELLS", 20_000)


def output(seed):
    rng = random.Random(seed)
    words = ["plain", "\x1b[31mred\x1b[m", "日本語", "e\u0301", "\x1b[44m \x1b[m", "x" * 90]
    rare = ["\x1b]133;A\a$ \x1b]133;C\a", "\x1b]8;;http://a.test\alink\x1b]8;;\a"]
    return "".join(
        (f"{rng.choice(rare)}" if rng.random() < 0.02 else "")
        + " ".join(rng.choices(words, k=rng.choice((0, 0, 1, 3, 20))))
        + "\r\n"
        for _ in range(LINES)
    )


def resize(pane, cols, rows, in_parts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(screen, "_LONG_CELLS", 0 if in_parts else 1 << 60)
        pane.screen.resize(cols, rows)


def all_of(pane):
    grid = at_once(pane.screen.copy())
    lines = grid.lines(0, grid.history + grid.rows)
    return [(line.painted(), line.wrapped) for line in lines], grid.cursor


def pair(seed):
    return [OfflinePane(120, 10, history=10**6).print(output(seed)) for _ in range(2)]


@pytest.mark.parametrize("cols", [37, 250])
@pytest.mark.parametrize("on_alternate", [False, True])
def test_one_resize(cols, on_alternate):
    whole, in_parts = panes = pair(cols)
    for pane in panes:
        pane.print("\x1b[?1049hfull" if on_alternate else "")
        resize(pane, cols, 12, pane is in_parts)
        pane.print("\x1b[?1049l" if on_alternate else "")
    assert in_parts.screen.history < whole.screen.history // 2
    assert all_of(in_parts) == all_of(whole)


def test_printing_and_more_resizes_while_two_jobs_take_it_back():
    whole, in_parts = panes = pair(1)
    jobs = [in_parts.screen.whole_history() for _ in range(2)]
    for cols in (60, 200, 120, 81):
        for pane in panes:
            resize(pane, cols, 10, pane is in_parts)
            pane.print(f"at {cols}\r\n" * 30)
        for _ in range(7):
            for call in [next(job) for job in jobs]:
                if call:
                    call.work()
    # Not the prompts, since the engine copies their marks to each row that a reflow makes.
    assert all_of(in_parts)[0] == all_of(whole)[0]
    assert in_parts.screen.scrolled == whole.screen.scrolled


def test_the_screen_still_answers_and_rings():
    pane = pair(1)[0]
    resize(pane, 60, 10, in_parts=True)
    pane.print("\x1b[H\x1b[6n\a")
    assert (pane.replies, pane.screen.happened) == ([b"\x1b[1;1R"], {"BELL"})


def test_an_erased_history_does_not_come_back():
    pane = pair(1)[0]
    resize(pane, 60, 10, in_parts=True)
    pane.print("\x1b[3J")
    assert at_once(pane.screen.copy()).history == 0


def test_it_keeps_to_the_limit_and_loses_only_the_oldest():
    pane = OfflinePane(120, 10, history=10**6).print("".join(f"{n}\r\n" for n in range(20_000)))
    resize(pane, 140, 10, in_parts=True)
    pane.screen.keep_history(5000)
    numbers = [int(text) for text, _ in all_of(pane)[0] if text]
    assert numbers == list(range(numbers[0], 20_000)) and 5000 <= len(numbers) < 10_000


def test_a_full_history_stays_full_though_its_pages_are_part_empty(monkeypatch):
    monkeypatch.setattr(old_history, "_GROUP_CELLS", 400_000)
    pane = OfflinePane(200, 10, history=LINES).print("line\r\n" * 2 * LINES)
    for cols in (100, 200, 30, 200, 120, 200):
        resize(pane, cols, 10, in_parts=True)
        at_once(pane.screen.whole_history())
        assert LINES <= at_once(pane.screen.copy()).history == pane.screen.history
    pane.print("line\r\n" * 5 * LINES)
    assert LINES <= pane.screen.history < 2.5 * LINES
