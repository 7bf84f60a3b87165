"""The muxd client, and its Python API. docs/scripting.md is the guide.

The command: cli.py, options.py, web_commands.py with invitation.py, and the shell scripts in
completion.py and integration.py. extras.py checks for the packages of mcp/ and web/.
The API: client.py, command_client.py, handles.py, driving.py, finding.py, scoped.py, all_hosts.py,
sharing.py and values.py.
Reaching a server: connection.py connects, link.py reconnects, and requests.py waits for answers.
Attaching: attach.py is the loop, attachment.py talks to the server, keyboard.py and input_queue.py
handle input, terminal.py output, and foreground.py signals. probes.py asks the terminal what it can
do, prediction.py draws keys before their echo, and streams.py waits for descriptors.
"""

from muxproto.wire.errors import (
    AlreadyExists,
    Disconnected,
    LimitExceeded,
    MuxError,
    NoServer,
    NotFound,
    Refused,
    SpawnFailed,
    TimedOut,
    UsageError,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from muxctl.client import Client
    from muxctl.handles import Pane, Session, Window
    from muxctl.values import Completed, Found, KeptRun, ProgramState
else:
    _MODULES = {"Client": "client"} | dict.fromkeys(
        ("Completed", "Found", "KeptRun", "ProgramState"), "values"
    )

    def __getattr__(name: str) -> object:
        """The API is loaded when it is first used, since `muxd-tmux` must start without it."""
        if name not in __all__:
            raise AttributeError(f"module 'muxctl' has no attribute {name!r}")
        return getattr(__import__(f"muxctl.{_MODULES.get(name, 'handles')}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "AlreadyExists",
    "Client",
    "Completed",
    "Disconnected",
    "Found",
    "KeptRun",
    "LimitExceeded",
    "MuxError",
    "NoServer",
    "NotFound",
    "Pane",
    "ProgramState",
    "Refused",
    "Session",
    "SpawnFailed",
    "TimedOut",
    "UsageError",
    "Window",
]
