"""Reaches the servers of other hosts through ssh. docs/remote.md is the guide.

Nothing that comes from such a server is trusted, and only this machine decides which are reached.

- One host: link.py reconnects, over a tunnel.py through ssh.py and ssh_command.py to relay.py.
  failures.py explains ssh's errors, and requests.py runs commands. installing.py sends muxd to
  installer.py there.
- `--all`: places.py names the hosts and asker.py queries them, once in survey.py, and for as long
  as it takes in following.py.
- While attached: hosts.py keeps a watch.py on each, for notifications.py and sidebar.py. roaming.py
  moves the terminal, by way of picker.py and its choices.py.
"""
