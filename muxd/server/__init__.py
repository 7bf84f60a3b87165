"""The entry point, and the wiring. A running keeper starts `python -m muxd.server`."""
