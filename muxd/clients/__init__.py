"""Each client, from its connection's arrival to its keys and its display.

- connections.py accepts sockets, transport.py frames one, and connection.py speaks the protocol.
  shared_terminal.py is a local client's terminal. real_tmux.py answers a tmux that came by mistake.
- guests.py checks the token of a connection that is a guest's.
- requests.py runs commands, for a short_commands.py launcher or a resumable.py connection too.
- attachments.py holds an attachment.py for each client, and viewer.py what is open on its screen.
  farewells.py remembers why a client was ended, and histories.py past prompts and messages.
- intake.py takes input: receipts.py counts it, sight.py picks its pane, key_commands.py runs its
  bindings, and ledger.py saves its state, with that of scene_state.py. Later keys wait for jobs.py,
  and rearranging.py carries out what the mouse does to panes.
- echo_reports.py tells a distant client where to predict echo, by what echo_check.py has seen.
- exit_policy.py ends idle sessions and the server. leftovers.py reads an earlier server's jobs.
"""
