"""The decoder that every piece of saved state goes through."""

from dataclasses import asdict
from typing import NamedTuple, NotRequired, TypedDict

import msgpack
import pytest

from muxd.base.records import BadState, decode
from muxd.settings import Binding, Config


class Spot(NamedTuple):
    x: int
    y: int = 0


class Example(TypedDict):
    name: str | None
    size: tuple[int, int]
    spots: list[Spot]
    times: dict[str, float]
    newer: NotRequired[bool]


GOOD = {"name": None, "size": [1, 2], "spots": [[3], [4, 5, "later"]], "times": {"a": 1}}


def test_what_earlier_and_later_releases_saved_is_read():
    record = decode(Example, GOOD | {"from_a_later_release": 1})
    assert record == {"name": None, "size": (1, 2), "spots": [(3, 0), (4, 5)], "times": {"a": 1.0}}
    assert record["spots"][1].y == 5


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"name": 1}, "name"),
        ({"size": [1]}, "size"),
        ({"size": [1, True]}, "size"),
        ({"spots": [["3"]]}, "x"),
        ({"spots": [[]]}, "x"),
        ({"times": {1: 1}}, "times"),
        ({"newer": None}, "newer"),
    ],
)
def test_a_wrong_field_is_named(change, named):
    with pytest.raises(BadState, match=rf"\b{named}\b"):
        decode(Example, GOOD | change)


def test_a_missing_field_is_named():
    with pytest.raises(BadState, match="no size"):
        decode(Example, {name: value for name, value in GOOD.items() if name != "size"})


def test_the_settings_come_back_as_they_were():
    config = Config(
        {"shell": ("zsh", "-l"), "accent": 1, "mouse": True}, {"root": {"x": Binding(("kill",))}}
    )
    assert decode(Config, msgpack.unpackb(msgpack.packb(asdict(config)))) == config
