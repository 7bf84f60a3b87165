"""The table of handlers, through which every front end runs a command."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from muxd.base.log import log_failure
from muxd.operations.call import Call
from muxproto.commands.arguments import Command
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])


def handles(name: str) -> Callable[[Handler], Handler]:
    """Marks a function or method as a handler. It gets the Call, then each argument by name."""

    def marked(handler: Handler) -> Handler:
        vars(handler)["command"] = name
        return handler

    return marked


class Dispatcher:
    """Finds the handler of each command in muxproto's table. wiring.py fills it."""

    def __init__(self) -> None:
        self._handlers: dict[str, Callable[..., Awaitable[Any]]] = {}

    def add(self, *holders: object) -> None:
        """Take on the handlers of these modules and objects."""
        for holder in holders:
            for member in (getattr(holder, name) for name in dir(holder)):
                if callable(member) and (command := getattr(member, "command", None)):
                    self._handlers[command] = member

    async def perform(self, call: Call, command: Command, args: dict[str, Any]) -> Any:
        """Check the arguments and run the command. Raises only MuxError."""
        values = command.check(args)
        if command.name not in self._handlers:
            raise Refused(f"{command.name} is muxctl's own: run 'muxctl {command.name}'")
        if command.changes:
            call.check_may_change(command.name)
        # How a result is printed is the caller's business.
        call.wants_json = values.pop("json", False)
        values.pop("mark", None)
        try:
            value = await self._handlers[command.name](call, **values)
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
