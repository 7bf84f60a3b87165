"""Sends a frame's images to a terminal. Loaded for the first frame that has one.

painter.py says what each way of doing that has in common. kitty.py keeps images in a terminal that
can store them, with kitty_plans.py and shared_memory.py. inline.py prints them as sixels, iTerm2's
images or half blocks. cells.py has sets of cells, and rendering.py has the worker draw for a font.
"""
