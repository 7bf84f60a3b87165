"""The process that decodes and draws images, with Pillow. muxd/images/worker.py starts it.

__main__.py answers the server. decoding.py reads stored images, and drawing.py scales and encodes
them. sixel.py reads and writes that format, and blocks.py writes half blocks.
"""
