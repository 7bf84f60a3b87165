import pytest

from muxproto.wire import errors, messages
from muxproto.wire.framing import FrameReader
from muxproto.wire.messages import Hello, Input, InputAck, Message, Request, Result, decode, encode


def on_the_wire(message):
    reader = FrameReader()
    reader.feed(encode(message))
    return reader.take()


@pytest.mark.parametrize("kind", Message.__subclasses__())
def test_every_message_round_trips(kind):
    samples = {int: 7, str: "é", bytes: b"\xff", bool: True, list: ["a"], dict: {"k": 1}}
    defaults = {name: value for name, value in vars(kind).items() if name[0] != "_"}
    message = kind(**{name: samples.get(type(value), [1]) for name, value in defaults.items()})
    assert decode(on_the_wire(message)) == message


def test_the_type_is_in_snake_case():
    assert on_the_wire(InputAck(offset=3)) == {"type": "input_ack", "offset": 3}


def test_missing_and_nil_fields_take_their_defaults():
    message = decode({"type": "input", "data": None})
    assert (type(message), message.offset, message.data) == (Input, 0, b"")


def test_what_a_later_release_adds_is_ignored():
    assert decode({"type": "hello", "version": 9, "colour": "red"}) == Hello(version=9)
    assert decode({"type": "teleport"}) is None


def test_a_result_holds_any_value():
    assert decode({"type": "result", "value": [{}]}) == Result(value=[{}])


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"type": b"hello"},
        {"type": "hello", "version": "1"},
        {"type": "hello", "version": True},
        {"type": "input", "data": "text"},
        {"type": "request", "args": []},
    ],
)
def test_a_wrong_type_is_a_protocol_error(fields):
    with pytest.raises(errors.ProtocolError):
        decode(fields)


def test_a_caller_travels_inside_a_request():
    caller = messages.Caller(cwd=b"/\xff", env={b"K": b"\xfe"}, umask=0o077)
    request = decode(on_the_wire(Request(caller=vars(caller))))
    assert messages.Caller.from_wire(request.caller) == caller


def test_each_error_code_names_one_class():
    for kind in vars(errors).values():
        if isinstance(kind, type):
            assert type(errors.error_for(kind.code, "why")) is kind


def test_an_unknown_error_code_is_kept():
    error = errors.error_for("novel", "why")
    assert (error.code, str(error), error.exit_status) == ("novel", "why", 1)
