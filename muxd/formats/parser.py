"""Reads a format into a tree, once. The grammar is that of tmux 3.6."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from muxproto.text import quoted
from muxproto.wire.errors import LimitExceeded, UsageError

MAX_LENGTH = 16 << 10
MAX_DEPTH = 32

_ALIASES = {
    "D": "pane_id", "F": "window_flags", "H": "host", "h": "host_short", "I": "window_index",
    "P": "pane_index", "S": "session_name", "T": "pane_title", "W": "window_name",
}  # fmt: skip
# In order: a style and its escapes, a colour such as #FF0000, and then # with one character.
_SPECIAL = re.compile(r"#+\[|#[0-9A-Fa-f]{6}|#.", re.DOTALL)
_STRUCTURE = re.compile(r"#[,#{}:]|.", re.DOTALL)
_BARE_MODIFIER = re.compile(r"(\|\||&&|!!|!=|==|<=|>=|[labcdnwETSWPL!<>mCNstpReq=])(?=[;:])")
_TAKES_ARGUMENTS = "mCLNPSst=pReqW"
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
# The modifiers that say what the body is, in the order in which tmux looks for them.
_OPERATORS = ("l", "a", "c", *"SWPLNCR", "!", "!!", "||", "&&", *COMPARISONS, "m", "?", "e")
# The most operands that the body is cut into at its commas, where that is not one.
_OPERANDS = dict.fromkeys((*"SWPRme", *COMPARISONS), 2) | dict.fromkeys(("||", "&&", "?"), 1000)
_NEEDS_TWO = ("R", "m", "e", *COMPARISONS)

Format: TypeAlias = "tuple[str | Variable | Job | Expression, ...]"


class Variable(NamedTuple):
    """`#{name}`: a variable, an option or part of the environment."""

    name: str


class Job(NamedTuple):
    """`#(command)`. `source` is the command as written, before its own formats are expanded."""

    source: str
    command: Format


class Modifier(NamedTuple):
    """One of the parts before the colon in `#{=5;p8:name}`."""

    name: str
    arguments: tuple[Format, ...]


class Expression(NamedTuple):
    """Any other `#{…}`. The `operator` gives a value, and then the `filters` change it.

    With no operator, the value is that of the one operand.
    """

    operator: Modifier | None
    operands: tuple[Format, ...]
    filters: tuple[Modifier, ...]


class _Level(NamedTuple):
    """How deep a part is nested, and whether its mistakes are forgiven, as tmux forgives them."""

    depth: int
    forgiving: bool


@lru_cache(maxsize=1024)
def parse(text: str, forgiving: bool = False) -> Format:
    """Raises UsageError or LimitExceeded. If `forgiving`, a part ends at its first mistake."""
    if len(text) > MAX_LENGTH:
        raise LimitExceeded(f"the format is too long: at most {MAX_LENGTH} characters")
    return _format(text, _Level(0, forgiving))


def is_constant(text: str) -> bool:
    return all(isinstance(node, str) for node in parse(text))


def names_in(format: Format) -> Iterator[str]:
    """Every name that the format could look up."""
    for node in format:
        if isinstance(node, Variable):
            yield node.name
        elif isinstance(node, Job):
            yield from names_in(node.command)
        elif isinstance(node, Expression):
            for operand in node.operands:
                yield from names_in(operand)


def _format(text: str, level: _Level) -> Format:
    if level.depth > MAX_DEPTH:
        raise LimitExceeded(f"the format is nested too deeply: at most {MAX_DEPTH} levels")
    nodes: list[str | Variable | Job | Expression] = []
    literal, at = "", 0
    while found := _SPECIAL.search(text, at):
        literal += text[at : found.start()]
        code, at = found[0][1:], found.end()
        node: Variable | Job | Expression
        if code in ("{", "("):
            try:
                node, at = _bracketed(text, at, level._replace(depth=level.depth + 1))
            except UsageError:
                if not level.forgiving:
                    raise
                at = len(text)
                break
        elif code in _ALIASES:
            node = Variable(_ALIASES[code])
        else:
            literal += code if code in ("#", ",", "}") else found[0]
            continue
        nodes += (literal, node)
        literal = ""
    return tuple(node for node in (*nodes, literal + text[at:]) if node != "")


def _bracketed(text: str, at: int, level: _Level) -> tuple[Variable | Job | Expression, int]:
    """The `#{…}` or `#(…)` whose inside starts here, and where the text goes on."""
    if text[at - 1] == "{":
        end = _closing_brace(text, at)
        return _replacement(text[at:end], level), end + 1
    end = _closing_parenthesis(text, at)
    return Job(text[at:end], _format(text[at:end], level)), end + 1


def _replacement(inside: str, level: _Level) -> Variable | Expression:
    modifiers, body = _modifiers(inside, level)
    if body.startswith("?"):
        modifiers.append(Modifier("?", ()))
    by_name = {modifier.name: modifier for modifier in modifiers}
    operator = next((by_name[name] for name in _OPERATORS if name in by_name), None)
    filters = tuple(each for each in modifiers if each.name not in _OPERATORS)
    if operator is None:
        operand = _format(body, level) if "#{" in body else (Variable(body),)
        return Expression(None, (operand,), filters) if filters or "#{" in body else Variable(body)
    if operator.name == "l":
        return Expression(None, ((_unescaped(body),),), filters)
    is_conditional = operator.name == "?"
    parts = _split(body[is_conditional:], ",", _OPERANDS.get(operator.name, 1))
    if len(parts) < 2 and operator.name in _NEEDS_TWO:
        raise UsageError(f"{quoted('#{' + inside + '}')} needs two values, with a comma between")
    operands = [_format(part, level) for part in parts]
    for at in range(0, len(parts) - 1, 2) if is_conditional else ():
        if "#" not in parts[at]:  # a condition may be a bare name
            operands[at] = (Variable(parts[at]),)
    return Expression(operator, tuple(operands), filters)


def _modifiers(inside: str, level: _Level) -> tuple[list[Modifier], str]:
    """The modifiers and the body. What does not read as modifiers is all body."""
    modifiers: list[tuple[str, list[str]]] = []
    at = 0
    while at < len(inside) and inside[at] != ":":
        at += inside[at] == ";"
        if bare := _BARE_MODIFIER.match(inside, at):
            name, arguments, at = bare[1], list[str](), bare.end()
        elif at + 1 < len(inside) and inside[at] in _TAKES_ARGUMENTS:
            name, (arguments, at) = inside[at], _arguments(inside, at + 1)
        else:
            break
        modifiers.append((name, arguments))
    if inside[at : at + 1] != ":":
        return [], inside
    parsed = [
        Modifier(name, tuple(_format(each.replace("#:", ":"), level) for each in arguments))
        for name, arguments in modifiers
    ]
    return parsed, inside[at + 1 :]


def _arguments(text: str, at: int) -> tuple[list[str], int]:
    """Either one that follows at once, as in `=5`, or several between marks, as in `s/a/b/`."""
    mark = text[at]
    if mark not in string.punctuation or mark == "-":
        end = _find(text, ":;", at)
        return [text[at:end]], end
    arguments: list[str] = []
    while text[at : at + 1] == mark:
        if text[at + 1 : at + 2] in (":", ";"):
            return arguments, at + 1
        end = _find(text, mark + ":;", at + 1)
        arguments.append(text[at + 1 : end])
        at = end
    return arguments, at


def _find(text: str, wanted: str, start: int) -> int:
    """The first of these characters that is outside any `#{…}` and not escaped, or the end."""
    depth = 0
    for found in _STRUCTURE.finditer(text, start):
        token = found[0]
        if token == "#{":
            depth += 1
        elif token == "}" and depth:
            depth -= 1
        elif not depth and len(token) == 1 and token in wanted:
            return found.start()
    return len(text)


def _split(text: str, separator: str, most: int) -> list[str]:
    parts: list[str] = []
    at = 0
    while len(parts) + 1 < most and (end := _find(text, separator, at)) < len(text):
        parts.append(text[at:end])
        at = end + 1
    return [*parts, text[at:]]


def _closing_brace(text: str, start: int) -> int:
    if (end := _find(text, "}", start)) == len(text):
        raise UsageError(
            f"{quoted(text[start - 2 :])} has no closing }}: add one, or write ## for #"
        )
    return end


def _closing_parenthesis(text: str, start: int) -> int:
    depth = 1
    for at in range(start, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if not depth:
            return at
    raise UsageError(f"{quoted(text[start - 2 :])} has no closing ): add one, or write ## for #")


def _unescaped(text: str) -> str:
    """For `l:`. Escapes inside a nested `#{…}` are left for whoever expands that."""
    parts = []
    depth = 0
    for token in _STRUCTURE.findall(text):
        depth += (token == "#{") - (token == "}")
        parts.append(token if depth else token[-1])
    return "".join(parts)
