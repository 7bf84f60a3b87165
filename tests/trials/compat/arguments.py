"""The options that `run.py` and `differential.py` share."""

import shutil
import signal
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from compat import installing
from compat.sandbox import Pair


def add_to(parser):
    subject = Path(sysconfig.get_path("scripts"), "muxd-tmux")
    parser.add_argument("--tmux", metavar="PATH", help=f"a real tmux {installing.TMUX}")
    parser.add_argument("--subject", metavar="PATH", default=subject, help="default: muxd-tmux")
    parser.add_argument(
        "--scratch", metavar="DIR", type=Path, help="keeps installations and logs for the next run"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show every difference whole")


@contextmanager
def prepared(options, needs_subject=True):
    """Gives the `Pair` of programs to compare, and the scratch folder."""
    # Leaving by an exception is what ends the servers that are running.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    subject = _program(options.subject) if needs_subject else None
    with ExitStack() as stack:
        scratch = options.scratch or stack.enter_context(tempfile.TemporaryDirectory())
        scratch = Path(scratch).absolute()
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            tmux = _program(options.tmux or installing.real_tmux(scratch))
        except installing.Unavailable as error:
            sys.exit(str(error))
        if (version := installing.version_of(tmux)) != f"tmux {installing.TMUX}":
            sys.exit(f"{tmux} is {version!r}, but the goals are set by tmux {installing.TMUX}")
        yield Pair(tmux, subject), scratch


def _program(name):
    if not (path := shutil.which(name)):
        sys.exit(f"there is no program {name}")
    return Path(path).absolute()
