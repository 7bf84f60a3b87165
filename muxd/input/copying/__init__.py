"""Copy mode: moving through, searching and selecting from a frozen terminal."""
