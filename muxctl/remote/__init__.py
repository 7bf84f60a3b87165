"""Reaches the servers of other hosts through ssh. docs/remote.md is the guide.

Nothing that comes from such a server is trusted, and only this machine decides which are reached.
"""
