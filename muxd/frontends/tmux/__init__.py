"""tmux's commands, config language and control mode. Error texts are tmux's, since tools read them.

dialect.py has the ways in. tokens.py, grammar.py and syntax.py read a script (script.py), and
runner.py gives each of its commands, as an `Invocation`, to a handler in commands/. context.py and
script_state.py hold a running script's state. targets.py, key_names.py, default_keys.py,
environment.py, attributes.py and option_*.py translate tmux's spellings. event_hooks.py runs hooks,
trees/ fills the lists, completion.py completes at the prompt, and control*.py are control mode.
"""

from muxd.frontends.tmux.dialect import Dialect
from muxd.frontends.tmux.event_hooks import EventHooks

SERVICES = [Dialect, EventHooks]
