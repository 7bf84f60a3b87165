"""Errors as they cross the wire: a stable code for programs and one sentence for people."""


class MuxError(Exception):
    """Something could not be done. The message names the cause and, where there is one, a cure."""

    code = "failed"
    exit_status = 1
    # Lines that help to see what went wrong, such as the pane's last screen.
    detail = ""

    def with_detail(self, detail: str) -> "MuxError":
        """For use within `raise`. An error in a variable would keep its frames alive in a cycle."""
        self.detail = detail
        return self


class UsageError(MuxError):
    """A command or one of its arguments is malformed."""

    code = "usage"
    exit_status = 2


class UnknownCommand(UsageError):
    """The other side has no such command."""

    code = "unknown_command"


class NotFound(MuxError):
    """No such session, window, pane or client."""

    code = "not_found"


class AlreadyExists(MuxError):
    """The name or path is taken."""

    code = "exists"


class SpawnFailed(MuxError):
    """The program could not be started."""

    code = "spawn_failed"


class Refused(MuxError):
    """The request is understood, and not allowed here."""

    code = "refused"


class LimitExceeded(MuxError):
    """A stated limit, or one of the system's, was reached."""

    code = "limit"


class TimedOut(MuxError):
    """The time given ran out."""

    code = "timeout"
    exit_status = 124


class ProtocolError(MuxError):
    """The other side broke the protocol; the connection ends."""

    code = "protocol"


class VersionMismatch(MuxError):
    """The two sides share no protocol version."""

    code = "version"


class NoServer(MuxError):
    """Nothing listens on the socket."""

    code = "no_server"


class Disconnected(MuxError):
    """The server went away, or does not answer."""

    code = "disconnected"


def error_for(code: str, message: str, detail: str = "") -> MuxError:
    """The exception for a code. One from a newer release is a plain MuxError with that code."""
    kinds = [MuxError]
    for kind in kinds:
        kinds += kind.__subclasses__()
    error = next((kind for kind in kinds if kind.code == code), MuxError)(message)
    error.code = code
    return error.with_detail(detail)
