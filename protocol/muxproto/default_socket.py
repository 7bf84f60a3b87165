"""Where the socket is if nothing names it. The launcher loads this, so it imports only `os`."""

import os

SYSTEM_DIRECTORY = "/run/muxd"


def user_directory() -> str:
    """Not under $XDG_RUNTIME_DIR, which vanishes at logout."""
    return f"/tmp/muxd-{os.geteuid()}"


def default_socket() -> str:
    """The socket under $TMUX_TMPDIR if that is set, unless only the usual socket exists."""
    preferred, usual = (f"{each}/default" for each in (tmux_directory(), _usual_directory()))
    return usual if os.path.exists(usual) and not os.path.exists(preferred) else preferred


def tmux_directory() -> str:
    """It follows $TMUX_TMPDIR, by which tools for tmux keep apart from the user's server."""
    return _scratch_directory() or _usual_directory()


def _usual_directory() -> str:
    return SYSTEM_DIRECTORY if _is_ours(SYSTEM_DIRECTORY) else user_directory()


def _scratch_directory() -> str:
    scratch = os.environ.get("TMUX_TMPDIR")
    return os.path.abspath(f"{scratch}/muxd-{os.geteuid()}") if scratch else ""


def is_default_directory(directory: str) -> bool:
    return directory in (SYSTEM_DIRECTORY, user_directory(), _scratch_directory())


def _is_ours(directory: str) -> bool:
    try:
        return os.lstat(directory).st_uid == os.geteuid()
    except OSError:
        return False
