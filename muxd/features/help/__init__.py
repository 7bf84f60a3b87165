"""Lets a user find what muxd can do. docs/windows.md#finding-your-way is the guide.

palette.py is the palette, entries.py what it offers, and ranking.py how it matches what is typed.
menus.py has the menus of the right button, and taken_keys.py tells of keys that a config has taken.
The hints after the prefix are in muxd/input/key_hints.py.
"""

from muxd.features.help.taken_keys import TakenKeys

SERVICES = [TakenKeys]
