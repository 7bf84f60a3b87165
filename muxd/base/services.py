"""Builds the server's services, and gives each the others that it names.

A service is a class of which a server has one instance. It asks for other services by the types of
its constructor's parameters, as a command's handler does by its keyword-only ones. One of the type
`Callable[[], Other]` is not built until that is called.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from muxd.base.log import surviving

T = TypeVar("T")


class Service:
    """The base of a service that has work to start or to stop.

    Its constructor may read saved state, but must change nothing outside this process, because in
    an upgrade the old server may yet have to carry on.
    """

    def start(self) -> None:
        """Take over from the last server, and start tasks. This server is now the only one."""

    def stop(self) -> None:
        """Tidy up for a shutdown. This is not called for an upgrade."""


class Services:
    """Builds each service when it is first needed. Only the wiring holds this."""

    def __init__(self, *given: object) -> None:
        self._built: dict[type, object] = {type(each): each for each in given}
        # For the services that are not made by calling their class.
        self.factories: dict[type, Callable[..., object]] = {}
        self.on_built: Callable[[object], None] = lambda _: None
        self._is_running = False

    def get(self, kind: Callable[..., T]) -> T:
        key = cast(type, kind)
        if key not in self._built:
            factory = self.factories.get(key, key)
            function = vars(key).get("__init__") if factory is key else factory
            hints = get_type_hints(function) if function else {}
            service = self._built[key] = factory(**self.for_parameters(hints))
            if self._is_running and isinstance(service, Service):
                service.start()
            self.on_built(service)
        return cast(T, self._built[key])

    def for_parameters(self, types: dict[str, Any]) -> dict[str, Any]:
        return {name: self._of_type(kind) for name, kind in types.items() if name != "return"}

    def start_all(self) -> None:
        """Start them in the order in which they were built, so each after those that it needs.

        One that fails costs only its own work, since it is too late to refuse an upgrade.
        """
        self._is_running = True
        for service in self._with_work():
            with surviving(f"starting {type(service).__name__}"):
                service.start()

    def stop_all(self) -> None:
        for service in reversed(self._with_work()):
            with surviving(f"stopping {type(service).__name__}"):
                service.stop()

    def _with_work(self) -> list[Service]:
        return [each for each in self._built.values() if isinstance(each, Service)]

    def _of_type(self, kind: Any) -> object:
        if get_origin(kind) is Callable:
            return lambda: self.get(get_args(kind)[1])
        return self.get(kind)
