"""What the source must avoid, to work on Debian 12's Python, which is 3.11.2."""

import re

from harness import ROOT

_POSSESSIVE_GROUP = re.compile(r"\(\?:.*(?<!\|\(\?!\))\)(?:[*+?]|\{[^}]*\})\+")


def test_each_possessive_group_ends_with_an_alternative_that_fails():
    """Before 3.11.5, `(?:ab)*+` keeps the `a` of a failed try. `(?:ab|(?!))*+` does not."""
    assert _POSSESSIVE_GROUP.search("(?:ab)*+") and not _POSSESSIVE_GROUP.search("(?:ab|(?!))*+")
    for folder in ("muxd", "muxctl", "protocol"):
        for path in (ROOT / folder).rglob("*.py"):
            assert not _POSSESSIVE_GROUP.search(path.read_text()), path
