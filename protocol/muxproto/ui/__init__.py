"""What both sides draw or decode: keys, the line editor, and lists."""
