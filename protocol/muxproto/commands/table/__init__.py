"""The entries of the command table, a file for each group. muxproto.commands joins them."""
