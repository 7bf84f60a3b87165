"""Ways in that need no muxctl: PTYs published under a symlink, and the prompt behind one."""
