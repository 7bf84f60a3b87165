"""The worker's sixel codec, against the tests' own slow one."""

import random

import pytest
from harness.graphics import decoded_sixel
from harness.pictures import as_sixel
from PIL import Image

from muxd.images.codecs import sixel


def noise(seed):
    """In colours that a sixel's percentages can spell exactly."""
    rng = random.Random(seed)
    size = rng.randint(1, 40), rng.randint(1, 20)
    colors = [bytes(51 * rng.randrange(6) for _ in range(3)) for _ in range(rng.randint(1, 60))]
    runs = (rng.choice(colors) * rng.choice((1, 1, 9)) for _ in range(size[0] * size[1]))
    return Image.frombytes("RGB", size, b"".join(runs))


def body_of(data):
    return data[data.index(b"#") : -2]


@pytest.mark.parametrize("seed", range(15))
def test_both_ways_are_exact(seed):
    picture = noise(seed)
    encoded = sixel.encode(picture, None, 256)
    assert decoded_sixel(encoded.decode()[:-2]) == picture.convert("RGBA")
    for data in (encoded, as_sixel(picture)):
        assert sixel.decode(body_of(data), *picture.size) == picture.convert("RGBA")


def test_clear_pixels_are_not_drawn():
    shows = Image.frombytes("L", (2, 1), b"\0\xff")
    encoded = sixel.encode(Image.new("RGB", (2, 1), "red"), shows, 256)
    assert decoded_sixel(encoded.decode()[:-2]).tobytes() == bytes([0, 0, 0, 0, 255, 0, 0, 255])


def test_hues_default_colours_redefinitions_and_overdrawing():
    picture = sixel.decode(b"#1;1;0;50;100!4@$?#2@#1;2;0;100;0@", 5, 1)
    blue, red, green, clear = (0, 0, 255, 255), (204, 33, 33, 255), (0, 255, 0, 255), (0, 0, 0, 0)
    assert [picture.getpixel((x, 0)) for x in range(5)] == [blue, red, green, blue, clear]
