"""The time limit of a caller's regular expression."""

import threading

from muxd.base.pattern import Pattern


def test_busy_threads_do_not_use_up_a_patterns_time():
    stop = threading.Event()

    def spin():
        while not stop.is_set():
            sum(range(1000))

    pattern, text = Pattern("(a|aa)+$"), "a" * 18 + "!"
    busy = threading.Thread(target=spin)
    busy.start()
    try:
        assert [pattern.every_match(text) for _ in range(300)] == [[]] * 300
    finally:
        stop.set()
        busy.join()
