"""Frames as lines of JSON, for a client that is no terminal emulator, such as the web page.

docs/contributing/protocol.md has the format. terminal.py sends the lines, painter.py makes them
from frames, and pictures.py sends the pixels of images.
"""
