"""Started by the keeper, with their channel on a known descriptor."""

from muxd.server.main import main
from muxd.server.wiring import build

main(build)
