"""Annotations that say how long the value of each field of the model must last.

muxd/recovery/ saves and restores a `Kept` field with no more code, and the workspaces feature does
the same for a `KeptOnDisk` one. Tests fail if a field has no mark, or if a value does not last as
its mark says. A new kept field needs a default, for the state that earlier releases wrote.
"""

from functools import cache
from typing import Annotated, Any, TypeVar, get_args

from muxd.base.records import decode

T = TypeVar("T")

IN_MEMORY = "in memory"
ON_DISK = "on disk"
BY_REFERENCE = "by reference"

# Plain data that outlives a crash and an upgrade.
Kept = Annotated[T, IN_MEMORY]
# Plain data that outlives a reboot too. TOML must be able to hold it.
KeptOnDisk = Annotated[T, IN_MEMORY, ON_DISK]
# It refers to other parts of the model, so muxd/recovery/sessions.py saves it by hand.
KeptByReference = Annotated[T, BY_REFERENCE]
# It is worked out again after a restart.
NotKept = Annotated[T, "not kept"]


@cache
def marked_fields(kind: type, mark: str = IN_MEMORY) -> dict[str, Any]:
    """The types of the class's fields that have this mark, by name."""
    return {
        name: get_args(annotation)[0]
        for name, annotation in kind.__annotations__.items()
        if mark in getattr(annotation, "__metadata__", ())
    }


def kept_values(holder: object) -> dict[str, Any]:
    """Maps are copied, so that the result can be compared with a later one."""
    kind: type = type(holder)
    values = {name: getattr(holder, name) for name in marked_fields(kind)}
    return {name: each.copy() if type(each) is dict else each for name, each in values.items()}


def decode_kept(kind: type, saved: dict[str, Any]) -> dict[str, Any]:
    """The values that `saved` has for the class's kept fields. Raises BadState for a wrong type."""
    fields = marked_fields(kind).items()
    return {name: decode(of, saved[name], name) for name, of in fields if name in saved}
