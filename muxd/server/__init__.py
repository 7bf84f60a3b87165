"""The entry point, and the wiring. A running keeper starts `python -m muxd.server`.

main.py takes over from the last server, wiring.py builds the services, and features.py loads the
features. server.py acts on the keeper's notes. collector.py tunes the garbage collector, and
deferred.py puts off imports.
"""
