"""Sessions as plain data, and the TOML that holds them. Nothing here touches a running session.

plan.py has the types. reader.py and keys.py read them, writer.py writes them, and folder.py keeps
the files. commands.py quotes and checks commands, and variables.py restores a file's variables.
dormant.py has the sessions that await a restore, and lingering.py the panes that have just ended.
"""
