"""The table of fuzz targets, and what several of them check alike."""

import random

import msgpack
from harness import streams

from muxproto.text import printable
from muxproto.wire import messages
from muxproto.wire.framing import FrameReader

# Each target, and the words that its inputs are built from.
TARGETS = {}


def built_from(words):
    def register(target):
        TARGETS[target] = words
        return target

    return register


def cut_up(data):
    return streams.cut_up(random.Random(data), data, 4)


def over_the_wire(data):
    return msgpack.unpackb(msgpack.packb(data, unicode_errors="replace"))


def as_received(message):
    (reader := FrameReader()).feed(messages.encode(message))
    return messages.decode(reader.take())


def assert_safe_to_print(error):
    assert str(error) == printable(str(error)) != ""
