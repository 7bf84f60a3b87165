"""Makes programs report their state, and reads states and notifications back."""

import re
from base64 import b64encode

from harness.mux import PROMPT
from harness.waiting import TIMEOUT, wait_until_equal


def claim(state, message="", **more):
    """The sequence by which a program says that it is in this state."""
    pairs = {"state": state, "msg": b64encode(message.encode()).decode(), **more}
    return f"\x1b]7501;{':'.join(f'{key}={value}' for key, value in pairs.items())}\a"


def at_prompt(pane):
    pane.wait(PROMPT, timeout=TIMEOUT)
    return pane


def expect_state(target, state, message=None):
    __tracebackhide__ = True

    def seen():
        found = target.state()
        return found.state, None if message is None else found.message

    wait_until_equal(seen, (state, message))


def notifications(terminal):
    """The title and body of each that it was sent as OSC 777."""
    return re.findall(r"\x1b\]777;notify;([^;]*);(.*?)\x1b\\", terminal.raw.decode())
