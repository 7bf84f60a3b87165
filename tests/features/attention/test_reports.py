"""What the sequences of the program status protocol and of progress bars say."""

import pytest

from muxd.pane.evidence import MAX_CLAIMS, Evidence
from muxd.pane.reports import Bar, Claim, read_report
from muxd.pane.status import MAX_MESSAGE, Status


def read(body):
    return read_report(f"\x1b]{body}\a".encode())


@pytest.mark.parametrize(
    ("body", "report"),
    [
        ("7501;state=working:app=cargo:progress=40", Claim("", Status("working", "", 40))),
        ("7501;state=done:progress=40:msg=aGk", Claim("", Status("done", "hi"))),
        ("7501;state=working:progress=101", Claim("", Status("working"))),
        (
            "7501;state=blocked:kind=question:id=a/b",
            Claim("a/b", Status("blocked", "has a question")),
        ),
        (
            "7501;state=idle:later=1:odd:state=error:title=YQ==:msg=Yg",
            Claim("", Status("error", "a: b")),
        ),
        ("7501;state=clear:id=a", Claim("a", None)),
        ("9;4;1;250", Bar(Status("working", progress=100))),
        ("9;4;3;7", Bar(Status("working"))),
        ("9;4;2;7", Bar(Status("error", progress=7))),
        ("9;4;0", Bar(None)),
    ],
)
def test_a_report_is_read(body, report):
    assert (type(read(body)), read(body)) == (type(report), report)


@pytest.mark.parametrize(
    "pairs",
    [
        "state=asleep",
        "id=a//b",
        "id=a b",
        "msg=G1sySg==",
        "msg=wps=",
        "msg=/w==",
        "msg=a",
        f"{'k' * 17}=1",
    ],
)
def test_a_faulty_report_is_dropped_whole(pairs):
    assert read(f"7501;state=done:{pairs}") is None


def test_a_long_message_is_cut_and_a_longer_one_refused():
    assert (
        read("7501;state=done:msg=" + "YWFh" * 600).status.message == "a" * (MAX_MESSAGE - 1) + "…"
    )
    assert read("7501;state=done:msg=" + "YWFh" * 700) is None


def test_the_most_urgent_part_shows_until_it_or_its_parent_is_cleared():
    evidence = Evidence()

    def after(id, state):
        evidence.claim(id, state and Status(state))
        evidence.conclude()
        return evidence.status.state

    steps = [("", "working"), ("eu/1", "blocked"), ("eu2", "done"), ("eu", None), ("", None)]
    assert [after(*step) for step in steps] == ["working", "blocked", "blocked", "done", "idle"]
    for number in range(2 * MAX_CLAIMS):
        after(str(number), "working")
    assert len(evidence.claims) == MAX_CLAIMS
