"""What a client's keys and mouse mean. No I/O happens here."""
