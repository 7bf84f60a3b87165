"""Estimates what a regular expression will cost to compile, which no time limit covers.

The `regex` library compiles `x{3}` as four copies of `x`, and `x+` as two. So each repeated group
multiplies all that is inside it, and sixty characters can ask for more memory than there is.
"""

import math
import re

# Whatever is in one of these opens no group, and repeats nothing.
_COMMENT = r"\(\?\#(?:\\.|[^\\)]|(?!))*+\)"
_ESCAPE_OR_SET = r"\\.|\[\^?+\]?+(?:\\.|\[:\^?[a-z]+:\]|[^\]]|(?!))*+\]"
_COUNT = r"\{(?P<count>\d+)(?:,\d*)?\}"
_TOKEN = re.compile(
    rf"(?P<aside>{_COMMENT}|\(\?[\w-]*\))|{_COUNT}|[+*?][+?]|{_ESCAPE_OR_SET}|\(\?:|.", re.DOTALL
)
_STARTS_VERBOSE = re.compile(r"(?:\(\?[aimsu]+\))*\(\?[aimsu]*x[aimsu]*\)")
_LAYOUT = re.compile(rf"({_COMMENT}|{_ESCAPE_OR_SET})|\#[^\n]*|\s", re.DOTALL)
# After these, only the library can tell which brackets are groups.
_CHANGES_THE_SYNTAX = re.compile(r"\(\?[\w-]*(?:x|V1)[\w-]*[:)]|\[:(?!\^?[a-z]+:\])[^\]]*:\]")
# With full case folding, a set becomes a choice between up to so many strings.
_FOLDS_FULLY = re.compile(r"\(\?[\w-]*(?:f|V1)[\w-]*[:)]")
_MOST_FOLDINGS = 100


def copies_in(source: str) -> float:
    """How many parts the compiled pattern may have. It may be malformed."""
    bare = source
    if flags := _STARTS_VERBOSE.match(source):
        bare = _LAYOUT.sub(r"\1", source[flags.end() :])
    copies = _if_all_nested(source) if _CHANGES_THE_SYNTAX.search(bare) else _by_groups(bare)
    return copies * (_MOST_FOLDINGS if _FOLDS_FULLY.search(bare) else 1)


def _by_groups(source: str) -> int:
    # For each open group, the size of what it has before its last item.
    sizes, last = [0], 0
    for token in _TOKEN.finditer(source):
        if token["count"] or token[0][0] == "+":
            last *= int(token["count"] or 1) + 1
        elif token["aside"]:  # a count after it is for the item before it
            last += 1
        elif token[0] == ")" and len(sizes) > 1:
            last += sizes.pop() + 1
        else:
            sizes[-1] += last
            last = 1
            if token[0][0] == "(":
                sizes.append(last := 0)
    return sum(sizes) + last


def _if_all_nested(source: str) -> float:
    """Takes each repeat to hold the whole pattern. Blanks and comments may split a count."""
    bare = "".join(source.split())
    if re.search(r"\{\d*#", bare):
        return math.inf
    counts = (int(count) + 1 for count in re.findall(r"\{(\d+)", bare))
    return len(source) * math.prod(counts) << bare.count("+")
