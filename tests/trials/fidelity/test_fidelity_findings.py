"""Where `make fidelity` showed muxd's screen to differ from a terminal's."""

import pytest
from harness.offline import OfflinePane

FILLED = "\r\n".join(f"{row} abcdefghijklmnopqrstuv" for row in range(8)) + "\x1b[4;12H"


@pytest.mark.parametrize("final", "@ABCDEFILMPSTXZae")
def test_a_count_of_zero_means_one(final):
    one = OfflinePane(30, 8).print(f"{FILLED}\x1b[1{final}!")
    for zero in ("0", "00"):
        assert OfflinePane(30, 8).print(f"{FILLED}\x1b[{zero}{final}!").rows == one.rows


def test_delete_takes_no_cell():
    pane = OfflinePane().print("a\x7fb")
    assert (pane.rows[0], pane.terminal.cursor) == ("ab", (2, 0))
