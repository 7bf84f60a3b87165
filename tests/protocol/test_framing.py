import random

import msgpack
import pytest

from muxproto.wire.errors import LimitExceeded, ProtocolError
from muxproto.wire.framing import MAX_FRAME, FrameReader, pack

MAPS = [{}, {"data": bytes(range(256))}, {"text": "中", "in": {b"K": [1, None, -2.5, True]}}]


def framed(body):
    return len(body).to_bytes(4, "big") + body


def read(*pieces):
    reader, maps = FrameReader(), []
    for piece in pieces:
        reader.feed(piece)
        maps += iter(reader.take, None)
    return maps


def test_a_frame_is_a_big_endian_length_and_a_map():
    assert pack({"a": b"b"}) == b"\0\0\0\x06\x81\xa1a\xc4\x01b"


@pytest.mark.parametrize("step", [1, 2, 7, 10_000])
def test_frames_survive_any_cut(step):
    stream = b"".join(map(pack, MAPS))
    assert read(*(stream[at : at + step] for at in range(0, len(stream), step))) == MAPS


def test_an_unfinished_frame_waits():
    assert read(pack(MAPS[1]) + pack(MAPS[2])[:-1]) == [MAPS[1]]


def test_the_limit_is_exact_in_both_directions():
    largest = {"d": bytes(MAX_FRAME - 8)}
    assert len(pack(largest)) == 4 + MAX_FRAME
    assert read(pack(largest)) == [largest]
    with pytest.raises(LimitExceeded):
        pack({"d": bytes(MAX_FRAME - 7)})
    with pytest.raises(ProtocolError, match="4 MiB"):
        read((MAX_FRAME + 1).to_bytes(4, "big"))


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"\xc1", id="reserved byte"),
        pytest.param(b"\x80\x80", id="trailing data"),
        pytest.param(b"\x81\xa1a", id="cut short"),
        pytest.param(b"\x81\xa1\xff\x01", id="bad UTF-8"),
        pytest.param(b"\x81\x90\x01", id="array as key"),
        pytest.param(b"\x81\xa1a\xdd\xff\xff\xff\xff", id="huge array"),
        pytest.param(b"\x81\xa1a" + b"\x91" * 100_000 + b"\x01", id="deep"),
        pytest.param(b"\x81\xa1a\xc7\x00\x01", id="empty extension"),
        pytest.param(b"\x81\xa1a\xd6\xff\0\0\0\0", id="timestamp"),
        pytest.param(b"\xdf\0\x04\0\0" + b"\xa0\x01" * (1 << 18), id="one key, too often"),
        pytest.param(msgpack.packb([1]), id="not a map"),
    ],
)
def test_a_bad_body_is_a_protocol_error(body):
    with pytest.raises(ProtocolError):
        read(framed(body))


def test_a_damaged_frame_gives_a_map_or_a_protocol_error():
    chance, outcomes = random.Random(1), set()
    for _ in range(3000):
        body = bytearray(pack(MAPS[2])[4:])
        body[chance.randrange(len(body))] = chance.randrange(256)
        try:
            outcomes.add(type(read(framed(body))[0]))
        except ProtocolError:
            outcomes.add(ProtocolError)
    assert outcomes == {dict, ProtocolError}


def test_text_from_undecodable_bytes_still_packs():
    assert read(pack({"name": "a\udcff"})) == [{"name": "a?"}]
