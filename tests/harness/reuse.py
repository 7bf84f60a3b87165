"""Lends one running server to test after test, since starting one is most of what a test costs."""

import shutil
from contextlib import contextmanager

from muxctl import Client


@contextmanager
def borrowed(mux):
    """Afterwards the server has no sessions, settings or buffers, and the files are as before.

    Pane ids go on counting. `mux.log` begins with the loan, so that a test can count in it.
    """
    mux.skip_log()
    mux.is_borrowed = True
    env = mux.env.copy()
    files = {*mux.directory.iterdir(), *mux.home.iterdir()}
    try:
        yield mux
    finally:
        with Client(mux.socket) as client:
            shutil.rmtree(mux.home / ".config", ignore_errors=True)
            client.reload()
            for session in client.sessions():
                session.kill()
            for lingering in client.saved():
                client.call("kill", target=lingering["name"])
            for buffer in client.buffers():
                client.delete_buffer(buffer["name"])
        mux.close_terminals()
        for path in {*mux.directory.iterdir(), *mux.home.iterdir()} - files:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        mux.env = env
    print(log := mux.log, end="")
    assert "Traceback" not in log
