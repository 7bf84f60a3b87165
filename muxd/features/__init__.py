"""A folder for each feature. None imports another, and one that is not in use is not imported.

A feature's `__init__.py` lists its `SERVICES`, and its `commands.py` has the handlers of the
commands that the table's module of the same name declares. docs/contributing/README.md shows one
whole.
"""
