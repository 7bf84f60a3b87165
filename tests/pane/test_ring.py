import os
import random

import pytest
from harness.offline import OfflinePane, new_ring

from muxd.pane.ring import Ring, new_ring_file


@pytest.mark.parametrize("size", [1, 7, 64, 4096])
def test_it_holds_the_newest_bytes_at_their_offsets(size):
    rng, ring, everything = random.Random(size), new_ring(size), b""
    for _ in range(300):
        data = rng.randbytes(rng.choice([0, 1, size, 2 * size + 1, rng.randrange(size)]))
        ring.append(data)
        everything += data
        assert (ring.start, ring.end) == (max(0, len(everything) - size), len(everything))
        start, stop = sorted(rng.randint(ring.start, ring.end) for _ in range(2))
        assert ring.read(start, stop) == everything[start:stop]
        assert ring.read(ring.start, ring.end) == everything[-size:]


def test_overwritten_bytes_cannot_be_read():
    ring = new_ring(4)
    ring.append(b"abcdef")
    with pytest.raises(AssertionError):
        ring.read(1, 3)


def test_another_ring_on_the_same_file_carries_on():
    fd = new_ring_file(4)
    first = Ring(fd)
    first.append(b"abcdef")
    first.close()
    second = Ring(fd)
    os.close(fd)
    second.append(b"g")
    assert (second.start, second.read(3, 7)) == (3, b"defg")


def test_compression_changes_nothing_that_any_server_reads():
    rng, size, written = random.Random(0), 256 << 10, bytearray()
    with open(new_ring_file(size), "rb") as file:
        ring, freed = Ring(file.fileno()), 0

        def append():
            data = b"".join(b"line %d\n" % rng.randrange(99) for _ in range(rng.choice(lengths)))
            ring.append(data)
            written.extend(data)

        lengths = [1, 100, 5000, 20_000, 40_000]
        for _ in range(60):
            append()
            before = os.fstat(file.fileno()).st_blocks
            for call in ring.compress():
                call.work()
                if rng.random() < 0.3:
                    append()
            freed += os.fstat(file.fileno()).st_blocks < before // 2
            if rng.random() < 0.5:
                append()
            other = Ring(file.fileno())
            for reader in rng.sample([ring, other], rng.randrange(3)):
                start = rng.randint(reader.start, reader.end)
                assert reader.read(start, reader.end) == written[start:]
            ring = rng.choice([ring, other])
        assert ring.read(ring.start, ring.end) == written[-size:] and freed > 5


def test_a_ring_of_the_last_release_has_no_trailer(tmp_path):
    (tmp_path / "ring").write_bytes((6).to_bytes(8, "little") + b"efcd")
    with open(tmp_path / "ring", "r+b") as file:
        ring = Ring(file.fileno())
        ring.append(b"g")
        assert not list(ring.compress())
        assert Ring(file.fileno()).read(3, 7) == b"defg"


def test_cuts_never_tear_a_sequence_or_character():
    rng, unit = random.Random(0), "\x1b[38;2;1;2;3m日".encode()
    pane, data = OfflinePane(ring=1 << 15), unit * 9000
    while data:
        count = rng.randrange(1, 900)
        pane.print(data[:count])
        data = data[count:]
    offset = pane.ring.start
    while offset < pane.ring.end:
        cut = pane.output.cut_after(offset, rng.randrange(4000)).offset
        assert cut > offset
        assert cut % len(unit) in (0, len(unit) - 3)
        offset = cut
