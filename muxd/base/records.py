"""The one decoder of saved state: checks plain msgpack data against a record's declared types.

A value of the wrong type has to be refused while it is read, where a new server can still leave it
out or decline an upgrade. Found later, it would crash a server that has programs to look after.

A `TypedDict` or a dataclass is read from a map, and a `NamedTuple` from a map or a list. Fields
that a record does not declare are ignored, since a later release may have added them. A field that
an earlier release did not save is `NotRequired`, or has a default.
"""

import dataclasses
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints, is_typeddict

T = TypeVar("T")


class BadState(Exception):
    """Something that an earlier server saved cannot be used."""


def decode(kind: type[T], data: object, name: str = "content") -> T:
    """The data as a record of this kind. Raises BadState, which names the field at fault."""
    return cast(T, _decode(kind, data, name))


def _decode(kind: Any, data: Any, name: str) -> Any:
    if kind is Any or kind is type(data):
        return data
    origin, parts = get_origin(kind), get_args(kind)
    if kind is float and type(data) is int:
        return float(data)
    if kind is bytearray and type(data) is bytes:
        return bytearray(data)
    if origin in (UnionType, Union):
        return _first_that_fits(parts, data, name)
    if isinstance(data, dict):
        if origin is dict:
            keys, values = parts
            return {_decode(keys, k, name): _decode(values, v, name) for k, v in data.items()}
        if is_typeddict(kind) or dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
            return _from_map(kind, data)
    if isinstance(data, list | tuple):
        if origin is list or (origin is tuple and parts[-1] is Ellipsis):
            return origin(_decode(parts[0], item, name) for item in data)
        if origin is tuple and len(parts) == len(data):
            return tuple(_decode(*pair, name) for pair in zip(parts, data, strict=True))
        if hasattr(kind, "_fields"):
            return _from_map(kind, dict(zip(kind._fields, data, strict=False)))
    raise BadState(f"its {name} is of the wrong type")


def _first_that_fits(kinds: tuple[Any, ...], data: Any, name: str) -> Any:
    if data is None and NoneType in kinds:
        return None
    *earlier, last = (kind for kind in kinds if kind is not NoneType)
    for kind in earlier:
        try:
            return _decode(kind, data, name)
        except BadState:
            continue
    return _decode(last, data, name)


def _from_map(kind: Any, data: dict[Any, Any]) -> Any:
    types, required = _fields(kind)
    if missing := required - data.keys():
        raise BadState(f"it has no {min(missing)}")
    return kind(**{name: _decode(types[name], data[name], name) for name in types if name in data})


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], frozenset[str]]:
    """Each field's type, and the names of those that must be there."""
    types = get_type_hints(kind)
    if is_typeddict(kind):
        return types, kind.__required_keys__
    if dataclasses.is_dataclass(kind):
        unset = dataclasses.MISSING
        fields = dataclasses.fields(kind)
        return types, frozenset(f.name for f in fields if f.default is f.default_factory is unset)
    return types, frozenset(types.keys() - kind._field_defaults.keys())
