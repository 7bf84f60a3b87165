"""A long history is reflowed in a thread, and nobody who comes meanwhile sees half of that."""

from muxctl import Client


def test_commands_and_detaches_straight_after_a_resize_see_the_new_size(mux):
    mux.new("main", "sh", "-c", "seq 20000; exec cat", size="200x50")
    with Client(mux.socket) as client:
        session = client.session("main")
        session.wait("^20000$", timeout=20)
        terminal = mux.attach(cols=200, rows=50)
        terminal.expect("20000")
        for number in range(150):
            cols, rows = (100, 30) if number % 2 else (200, 50)
            session.resize((cols, rows))
            session.wait(f"^={number}=$", after=session.send(f"={number}=\n"), timeout=20)
            assert len(session.capture().splitlines()) == rows
        session.resize((200, 50))
        session.detach_clients()
        assert terminal.wait() == 0
        assert session.capture(history=True).count("\n19999\n") == 1
