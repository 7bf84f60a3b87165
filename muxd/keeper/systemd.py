"""Tells a service manager how muxd is doing, in sd_notify's protocol."""

import os
import socket

from muxd.base.log import log


class SystemdNotifier:
    """Sends systemd the notifications that it asked for, and does nothing outside it."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no program speaks for us.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address

    def tell(self, state: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
                manager.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            log(f"cannot tell the service manager {state}: {error}")
