"""One PTY and its program. pane.py joins the parts, and events.py has what a pane announces, which
news.py gathers.

- Output: reader.py and read_priority.py, then output.py, which passes it through the filter
  (sieve.py, osc.py, pieces.py) into ring.py and the screen, or to muxd.images. trial.py tests
  output that may crash, and corrections.py keeps what a direct view needs after emoji.
- Input: input.py (the queue), input_journal.py (its copy for a crash), paste.py.
- The program: program.py, directory.py, notifications.py; reports.py, evidence.py and status.py.
  question.py names what it asks. command_log.py has what its shell has run, and commands/
  fills that.
- Readers of output: spool.py, plain.py; waiting.py and output_watcher.py for `wait`.
- line_times.py knows when each line was printed.
- Long jobs: slices.py, worker_thread.py, checkpoint.py.
"""
