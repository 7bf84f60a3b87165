"""Finds the handler of one of muxd's own commands, checks that it is allowed, and runs it."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from importlib import import_module
from inspect import signature
from typing import Any, TypeVar

from muxd.base.log import log_failure
from muxd.operations.call import Call
from muxproto.commands.arguments import Command
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

Handler = Callable[..., Awaitable[Any]]
H = TypeVar("H", bound=Handler)

_HANDLERS: dict[str, Handler] = {}


def handles(name: str) -> Callable[[H], H]:
    """Marks the handler of a command in the table.

    It is given the `Call` and then each of the command's arguments by name. Its keyword-only
    parameters name, by their types, the services that it needs. It returns the result.
    """

    def marked(handler: H) -> H:
        _HANDLERS[name] = handler
        return handler

    return marked


class Handlers:
    """Loads handlers when they are first used, and gives each the services that it names.

    `modules_for` gives the names of the modules that may hold a command's handler.
    """

    def __init__(
        self,
        modules_for: Callable[[Command], Iterable[str]],
        provide: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> None:
        self._modules_for = modules_for
        self._provide = provide
        self._bound: dict[Handler, Handler] = {}

    def of(self, command: Command) -> Handler:
        for module in () if command.name in _HANDLERS else self._modules_for(command):
            import_module(module)
            if command.name in _HANDLERS:
                break
        return self.bound(_HANDLERS[command.name])

    def bound(self, handler: Handler) -> Handler:
        if handler not in self._bound:
            parameters = signature(handler).parameters.values()
            types = {
                each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY
            }
            self._bound[handler] = partial(handler, **self._provide(types))
        return self._bound[handler]


class Dispatcher:
    """The one way to a handler, for requests, keys, hooks and the console."""

    def __init__(self, handlers: Handlers) -> None:
        self._handlers = handlers

    async def perform(self, call: Call, command: Command, args: dict[str, Any]) -> Any:
        """Check the arguments and the caller's rights, and run it. Raises only MuxError."""
        values = command.check(args)
        if command.needs == "muxctl":
            raise Refused(f"{command.name} is muxctl's own: run 'muxctl {command.name}'")
        for right in command.rights_for(values):
            call.grant.require(right, command.name)
        # How a result is printed is the caller's business.
        call.wants_json = values.pop("json", False)
        values.pop("mark", None)
        try:
            value = await self._handlers.of(command)(call, **values)
            if call.last_output and call.transport is None:
                await call.emit(call.last_output)
            return value
        except MuxError:
            raise
        except MemoryError:
            cure = "end some panes, or lower 'history'"
            raise LimitExceeded(f"the server is out of memory for {command.name}: {cure}") from None
        except Exception as error:
            log_failure(command.name, error)
            raise MuxError(f"{command.name} failed ({error!r}): see the server's log") from error
