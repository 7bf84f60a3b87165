"""What only an orderly upgrade can pass on: everything that is in flight."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from muxd.base.log import surviving
from muxd.base.records import BadState, decode

T = TypeVar("T")


class _Part(NamedTuple):
    """The arguments of one call of `Handover.carry`."""

    kind: Any
    save: Callable[[], Any] | None
    load: Callable[[Any], None]
    otherwise: Any


class Handover:
    """The parts of the entry `handover`, which wiring.py lists. Their keys never change."""

    def __init__(self) -> None:
        self._parts: dict[str, _Part] = {}

    def carry(
        self,
        key: str,
        kind: type[T],
        save: Callable[[], object] | None,
        load: Callable[[T], None],
        otherwise: T | None = None,
    ) -> None:
        """The old server calls `save`, and the new one `load`, with that decoded as a `kind`.

        After a crash, or from a release without this part, `load` gets `otherwise` if there is one.
        A part with no `save` comes only from an earlier release.
        """
        self._parts[key] = _Part(kind, save, load, otherwise)

    def gather(self) -> dict[str, Any]:
        return {key: part.save() for key, part in self._parts.items() if part.save}

    def decoded(self, data: dict[str, Any]) -> dict[str, Any]:
        """Raises BadState, while the old server can still carry on."""
        values = {}
        for key in self._parts.keys() & data.keys():
            try:
                values[key] = decode(self._parts[key].kind, data[key])
            except BadState as error:
                raise BadState(f"in its {key}, {error}") from None
        return values

    def take_up(self, values: dict[str, Any]) -> None:
        """One part's failure costs only that part, since there is no going back by now."""
        for key, part in self._parts.items():
            if (value := values.get(key, part.otherwise)) is not None:
                with surviving(f"taking up the {key}"):
                    part.load(value)
