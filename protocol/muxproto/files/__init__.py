"""The user's files that both sides read.

reading.py and toml_text.py read the config and workspace files, and hosts.py the config's hosts.
saves.py finds and reads saves, and machine.py tells which machine made them.
"""
