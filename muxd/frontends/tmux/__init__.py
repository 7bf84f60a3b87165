"""tmux's commands, config language and control mode. Only wiring.py imports this folder.

It parses, calls the model and the services, and prints. Error texts are tmux's, since tools read
them.
"""
