"""Reaches the servers of other hosts through ssh. docs/remote.md is the guide.

Nothing that comes from such a server is trusted, and only this machine decides which are reached.

link.py reconnects, over a tunnel.py through ssh.py to relay.py; failures.py explains ssh's errors,
and requests.py runs commands. For several hosts, places.py names them and asker.py queries them:
once for `list --all` (survey.py), or repeatedly (watch.py) for picker.py and its choices.py.
"""
