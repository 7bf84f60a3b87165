"""The table of commands and options (table/), its parsing, and the printing of results."""
