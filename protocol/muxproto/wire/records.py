"""A map with typed fields, as every message is. No I/O happens here."""

from __future__ import annotations

from muxproto.wire.errors import ProtocolError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform
else:

    def dataclass_transform(**_: object) -> Any:
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """A map whose fields are the class's attributes."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def __init_subclass__(cls) -> None:
        defaults = {name: value for name, value in vars(cls).items() if name[0] != "_"}
        cls._types = {  # type: ignore[attr-defined]
            name: None if value is None else type(value) for name, value in defaults.items()
        }

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(**{vars(self)})"

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> Self:
        known = {}
        for name, expected in cls._types.items():  # type: ignore[attr-defined]
            value = fields.get(name)
            if value is None:
                continue
            if expected is not None and type(value) is not expected:
                raise ProtocolError(f"the field '{name}' must be of type {expected.__name__}")
            known[name] = value
        return cls(**known)
