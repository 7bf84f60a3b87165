"""`muxctl web` lets go of connections that have ended, or are idle."""

import http.client

from harness import wait_until_equal
from harness.browser import Socket, Web, secret_in
from harness.waiting import TIMEOUT

# Each WebSocket whose state is in memory leaves a file in the directory.
_SITE = """
import gc, os, weakref
from wsproto.frame_protocol import FrameProtocol

gc.disable()  # left to itself, the collector may not come for hundreds of connections
make = FrameProtocol.__init__

def counted(self, *args, **options):
    make(self, *args, **options)
    open(path := f"{DIRECTORY}/{id(self)}", "w").close()
    weakref.finalize(self, os.unlink, path)

FrameProtocol.__init__ = counted
"""


def test_a_websocket_that_the_server_has_ended_is_freed(mux):
    (site := mux.directory / "site").mkdir()
    (sockets := mux.directory / "sockets").mkdir()
    (site / "sitecustomize.py").write_text(f"DIRECTORY = {str(sockets)!r}\n{_SITE}")
    mux.new("main", "cat")
    web = Web(mux, env={"PYTHONPATH": site})
    with Socket(web, secret_in(web.share("main"))) as guest:
        wait_until_equal(lambda: len(list(sockets.iterdir())), 1)
        mux.run("unshare")
        guest.until_closed()
    wait_until_equal(lambda: list(sockets.iterdir()), [])


def test_a_connection_that_is_idle_after_a_file_is_closed(mux):
    (site := mux.directory / "site").mkdir()
    (site / "sitecustomize.py").write_text(
        "from muxctl.web import serving\nserving._IDLE_SECONDS = 1"
    )
    mux.new("main", "cat")
    web = Web(mux, env={"PYTHONPATH": site})
    connection = http.client.HTTPConnection("127.0.0.1", web.port, timeout=TIMEOUT)
    connection.request("GET", "/main.js")
    assert connection.getresponse().read()
    assert connection.sock.recv(1) == b""
    connection.close()
