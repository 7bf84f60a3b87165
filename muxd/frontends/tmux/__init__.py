"""tmux's commands, config language and control mode. Error texts are tmux's, since tools read them.

dialect.py has the ways in. tokens.py, grammar.py and syntax.py read a script (script.py), and
runner.py gives each of its commands, as an `Invocation`, to a handler in commands/. targets.py,
key_names.py and the option modules translate tmux's spellings. control.py and its neighbours are
control mode, whose client is in the model like any other.
"""

from muxd.frontends.tmux.dialect import Dialect
from muxd.frontends.tmux.event_hooks import EventHooks
from muxd.frontends.tmux.unattended import Unattended

SERVICES = [Dialect, EventHooks, Unattended]
