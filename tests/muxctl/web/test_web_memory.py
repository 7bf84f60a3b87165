"""`muxctl web` lets go of a page's connection as soon as that has ended."""

from harness import wait_until_equal
from harness.browser import Socket, Web, secret_in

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
