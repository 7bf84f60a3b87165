"""The layout tree, over seeded series of changes."""

import random
from itertools import count

import msgpack
import pytest

from muxd.model import cells as edits
from muxd.model import presets
from muxd.model.layout import Rect, Split, arrange, from_data, leaves, minimum, replaced
from muxd.model.presets import PRESETS
from muxd.settings import DEFAULTS

SIZE = 80, 24


def split(node, leaf, new, across, size=SIZE):
    return edits.split(node, size, leaf, new, 0 if across else 1, before=False, wanted=None)


def remove(node, leaf, size=SIZE):
    return edits.without(node, size, leaf)


def preset(name, panes, size=SIZE):
    return presets.preset(name, panes, size, DEFAULTS.option)


moved = edits.with_divider_moved


def rects(node, size=SIZE):
    return arrange(node, size)[0]


def widths(node):
    return [rect.cols for rect in rects(node).values()]


def cells(rect):
    return {(rect.x + x, rect.y + y) for x in range(rect.cols) for y in range(rect.rows)}


def assert_tiles(node, size):
    panes, dividers = arrange(node, size)
    assert list(panes) == leaves(node)
    assert all(rect.cols > 0 and rect.rows > 0 for rect in panes.values())
    assert all((d.rect.cols if d.across else d.rect.rows) == 1 for d in dividers)
    covered = [cell for r in [*panes.values(), *(d.rect for d in dividers)] for cell in cells(r)]
    whole = cells(Rect(0, 0, *map(max, size, minimum(node))))
    assert len(covered) == len(whole)
    assert set(covered) == whole


def checked_split(rng, node, size, new):
    before = rects(node, size)
    leaf, across = rng.choice(leaves(node)), rng.random() < 0.5
    node = split(node, leaf, new, across, size)
    after, old = rects(node, size), before.pop(leaf)
    if (old.cols if across else old.rows) >= 3:
        assert cells(after.pop(leaf)) | cells(after.pop(new)) < cells(old)
        assert after == before
    return node


def checked_move(rng, node, size):
    def position(tree):
        same = (d for d in arrange(tree, size)[1] if d[:2] == divider[:2])
        return next(same).rect[0 if divider.across else 1]

    divider, wanted = rng.choice(arrange(node, size)[1]), rng.randint(-9, 9)
    result = moved(node, size, divider, wanted)
    distance = position(result) - position(node)
    assert min(wanted, 0) <= distance <= max(wanted, 0)
    if distance != wanted:
        assert moved(result, size, divider, wanted) == result
        assert any(1 in rect[2:] for rect in rects(result, size).values())
    return result


@pytest.mark.parametrize("seed", range(20))
def test_panes_tile_the_window_after_any_series_of_changes(seed):
    rng, numbers, node = random.Random(seed), count(1), 0
    for _ in range(50):
        size, panes = (rng.randint(1, 40), rng.randint(1, 16)), leaves(node)
        change = rng.choice(["split", "split", "split", "remove", "move", "move", "swap", "preset"])
        if change == "split" or len(panes) == 1:
            node = checked_split(rng, node, size, next(numbers))
        elif change == "remove":
            node = remove(node, panes.pop(rng.randrange(len(panes))), size)
            assert leaves(node) == panes
        elif change == "move":
            node = checked_move(rng, node, size)
        elif change == "swap":
            one, other = rng.sample(panes, 2)
            before, node = rects(node, size), replaced(node, {one: other, other: one})
            assert rects(node, size) == before | {one: before[other], other: before[one]}
        else:
            node = preset(name := rng.choice(PRESETS), panes, size)
            assert leaves(node) == ([*panes[1:], panes[0]] if "mirrored" in name else panes)
        assert_tiles(node, size)
        assert from_data(msgpack.unpackb(msgpack.packb(node))) == node


def test_the_first_half_gets_the_odd_cell():
    two = split(0, 0, 1, True)
    assert rects(two) == {0: Rect(0, 0, 40, 24), 1: Rect(41, 0, 39, 24)}
    assert widths(split(two, 0, 2, True)) == [20, 19, 39]
    assert widths(split(two, 1, 2, True)) == [40, 19, 19]
    assert rects(split(0, 0, 1, False)) == {0: Rect(0, 0, 80, 12), 1: Rect(0, 13, 80, 11)}


def test_a_removed_pane_leaves_its_room_to_the_one_before_it_or_else_after():
    row = preset("even-horizontal", [0, 1, 2])
    assert [widths(remove(row, pane)) for pane in range(3)] == [[53, 26], [53, 26], [26, 53]]
    assert remove(remove(row, 0), 2) == 1


def test_a_border_pushes_the_next_one_only_when_the_pane_between_has_no_room():
    node = split(split(0, 0, 1, True), 1, 2, True)
    first = arrange(node, SIZE)[1][0]
    assert widths(node) == [40, 19, 19]
    assert widths(moved(node, SIZE, first, -7)) == [33, 26, 19]
    assert widths(moved(node, SIZE, first, 20)) == [60, 1, 17]
    assert widths(moved(node, SIZE, first, 99)) == [76, 1, 1]


def test_a_border_that_is_gone_or_has_no_room_moves_nothing():
    node = preset("tiled", list(range(9)))
    for divider in arrange(node, SIZE)[1]:
        assert moved(node, (1, 1), divider, 3) == node
        assert moved(0, SIZE, divider, 3) == 0
    small = preset("tiled", [0, 1, 2, 3])
    assert moved(small, SIZE, arrange(node, SIZE)[1][-1], 3) == small


def test_presets():
    def sizes(name, panes):
        return [rect[2:] for rect in rects(preset(name, list(range(panes)))).values()]

    assert sizes("even-horizontal", 3) == [(26, 24)] * 3
    assert sizes("even-vertical", 5) == [(80, 4)] * 5
    assert sizes("main-horizontal", 3) == [(80, 13), (40, 10), (39, 10)]
    assert sizes("main-vertical", 3) == [(47, 24), (32, 12), (32, 11)]
    assert sizes("tiled", 2) == [(80, 11), (80, 12)]
    assert sizes("tiled", 3) == [(39, 11), (40, 11), (80, 12)]
    assert sizes("tiled", 8)[-3:] == [(26, 7), (26, 8), (53, 8)]
    assert {preset(name, [7]) for name in PRESETS} == {7}
    assert minimum(preset("tiled", list(range(5)))) == (3, 5)


def test_malformed_data_is_refused():
    assert from_data([True, [1, 2], [1, 3]]) == Split(True, (1, 2), (1.0, 3.0))
    bad_weights = [[1], [1, 0], [1, -1], [1, "1"], [1, float("nan")], [1, float("inf")], None]
    bad_children = [[1, 1], [1, None], [1, [True, [], []]], b"ab"]
    for data in [
        *(None, True, -1, 1.0, "abc", [], {}, [1, [1, 2], [1, 1]], [True, [1], [1]]),
        *([True, [1, 2], weights] for weights in bad_weights),
        *([True, children, [1, 1]] for children in bad_children),
    ]:
        with pytest.raises(ValueError, match="layout"):
            from_data(data)
