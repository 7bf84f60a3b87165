"""The text of a program's notifications, in each of the three forms."""

import pytest

from muxd.pane.notifications import MAX_BYTES, Notifications


def read(*bodies):
    reader = Notifications()
    found = (reader.read(b"\x1b]%s\x1b\\" % body.encode()) for body in bodies)
    return [each for each in found if each]


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["9;done; at last"], [("", "done; at last")]),
        (["777;notify;build;ok; 3 s", "777;notify;alone"], [("build", "ok; 3 s"), ("alone", "")]),
        (["99;;héllo"], [("héllo", "")]),
        (
            ["99;i=a:d=0;ti", "99;i=b;other", "99;i=a:d=0;tle", "99;i=a:p=body;text"],
            [("other", ""), ("title", "text")],
        ),
        (["99;e=1:d=0;ww", "99;e=1;qQ=="], [("é", "")]),
        (["99;i=a:d=0;title", "99;i=a:p=buttons;yes"], [("title", "")]),
        (["99;i=a:d=0;title", "99;i=a:p=close;", "99;e=1;x", "52;c;aGk="], []),
        (["9;" + "x" * 9000], [("", "x" * MAX_BYTES)]),
    ],
    ids=["9", "777", "99", "in parts", "base64", "buttons", "none", "too long"],
)
def test_the_text_is_read(bodies, expected):
    assert read(*bodies) == expected


def test_only_a_few_unfinished_ones_are_remembered():
    begun = [f"99;i={number}:d=0;begun" for number in range(100)]
    assert read(*begun, "99;i=0;!", "99;i=99;!") == [("!", ""), ("begun!", "")]
