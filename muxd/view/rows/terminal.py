"""Stands in for the terminal of a client that takes rows."""

import json
import re

from muxd.view.client_terminal import ClientTerminal, StreamPosition

# Every OSC is matched, so that the BEL at the end of one is not taken for a bell.
_EFFECT = re.compile(rb"\x1b\]([^\a\x1b]*)(?:\a|\x1b\\)|\a")


class RowsTerminal(ClientTerminal):
    """Its output is lines of JSON. Of escape sequences, only those that have an effect are sent."""

    def send(self, fields: dict[str, object], is_image: bool = False) -> None:
        line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        self._send_output(f"{line}\n".encode(errors="replace"), None, is_image=is_image)

    def write(self, data: bytes, place: StreamPosition | None = None) -> None:
        for found in _EFFECT.finditer(data):
            match found[1] and found[1].decode(errors="replace").split(";", 3):
                case None:
                    self.send({"type": "bell"})
                case ["52", _, encoded]:
                    self.send({"type": "clipboard", "data": encoded})
                case ["777", "notify", title, body]:
                    self.send({"type": "notification", "title": title, "body": body})

    def undo(self) -> bytes:
        return b""
