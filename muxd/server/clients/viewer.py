"""What one client has on its screen, for the commands and keys that put something there."""

from base64 import b64encode

from muxd.keys.copier import Copier
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxd.view.display import Display
from muxd.view.scene import Overlay, Scene
from muxproto.messages import Caller


class Viewer:
    """A client's scene, and the `display` that shows it while there is a connection.

    `caller` describes the process at the other end, on whose behalf its keys run commands.
    """

    def __init__(self, registry: Registry, client: Client) -> None:
        self._registry, self.client = registry, client
        self.scene, self.caller = Scene(), Caller()
        self.copier = Copier(self.scene, lambda: registry.config)
        self.display: Display | None = None
        self.prompt_history: list[str] = []

    def refresh(self) -> None:
        """The scene has changed."""
        if self.display:
            self.display.refresh()

    def tell(self, message: str) -> None:
        self.scene.notify(message)
        self.refresh()

    def show(self, overlay: Overlay) -> None:
        self.scene.overlay = overlay
        self.refresh()

    def copy(self, text: bytes) -> None:
        """Put text on the terminal's clipboard, and in the paste buffer."""
        if not self.client.read_only:
            self._registry.paste_buffer = text
        if self.display:
            self.display.effect(b"\x1b]52;c;%s\a" % b64encode(text))
