"""`events --all` and `wait --all`: one lasting request on each host, which outlives its link."""

import json
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from muxctl.link import NEVER, wait_for
from muxctl.remote.places import link_to, name_of
from muxctl.remote.watch import NO_SERVER_SECONDS
from muxproto.files.hosts import Host
from muxproto.wire.conversation import Conversation
from muxproto.wire.errors import MuxError, NoServer, ProtocolError, TimedOut, UsageError, error_for
from muxproto.wire.messages import Chunk, Failure, Request, Result


class Unreachable(NamedTuple):
    """A host has no link. If it `is_final`, no more tries will be made."""

    error: str
    is_final: bool


class _Follower:
    """Asks again when a server has been replaced or has refused, and waits for one to start."""

    def __init__(self, place: str | Host, command: str, args: dict[str, Any]) -> None:
        self.link = link_to(place)
        self._command = command
        self._args = args
        self._conversation = Conversation(self.link.send, self.link.hello)
        self.ask_at = 0.0
        self._has_no_server = self._is_reported = self.is_over = False

    def turn(self, readable: list[int]) -> Iterator[Chunk | Result | Unreachable]:
        link, conversation = self.link, self._conversation
        if time.monotonic() >= self.ask_at:
            self.ask_at = NEVER
            conversation.ask(Request(id=1, command=self._command, args=self._args), resumes=True)
            if self._has_no_server:
                link.reopen()
        try:
            answers = conversation.take(link.turn(readable))
            self._has_no_server &= link.lost_at is not None
        except NoServer:
            self._has_no_server = True
            answers = conversation.give_up()
        except MuxError as error:
            yield self.give_up(str(error))
            return
        if link.lost_at is not None:
            answers += conversation.link_lost()
        for answer in answers:
            if not isinstance(answer, Failure):
                yield answer
            elif isinstance(problem := error_for(answer.code, answer.message), UsageError):
                yield self.give_up(str(problem))
            else:
                self.ask_at = time.monotonic() + NO_SERVER_SECONDS
        if link.needs_user:
            yield self.give_up(link.cause)
        elif link.cause and not self._is_reported:
            self._is_reported = True
            yield Unreachable(link.cause, is_final=False)
        self._is_reported &= link.lost_at is not None

    def give_up(self, error: str) -> Unreachable:
        self.is_over = True
        self.link.close()
        return Unreachable(error, is_final=True)


def _follow(
    places: list[str | Host], command: str, args: dict[str, Any], deadline: float, sink: int | None
) -> Generator[tuple[_Follower, Chunk | Result | Unreachable], None, None]:
    """It ends at the deadline. Raises MuxError once every host has been given up."""
    followers = [_Follower(each, command, args) for each in places]
    last_error = ""
    try:
        while time.monotonic() < deadline:
            if not (live := [each for each in followers if not each.is_over]):
                raise MuxError(last_error)
            until = min(deadline, *(each.ask_at for each in live))
            readable = wait_for([each.link for each in live], [], [], until, sink)
            for follower in live:
                for news in follower.turn(readable):
                    last_error = news.error if isinstance(news, Unreachable) else last_error
                    yield follower, news
    finally:
        for follower in followers:
            follower.link.close()


def events(places: list[str | Host], sink: int | None) -> Generator[dict[str, Any], None, None]:
    """Each has its `host`. A host whose link fails gives an `unreachable` event."""
    with closing(_follow(places, "events", {}, NEVER, sink)) as followed:
        for follower, news in followed:
            try:
                found = _events_in(news)
            except ProtocolError as error:
                found = _events_in(follower.give_up(str(error)))
            yield from (each | {"host": name_of(follower.link.place)} for each in found)


def _events_in(news: Chunk | Result | Unreachable) -> list[dict[str, Any]]:
    if isinstance(news, Unreachable):
        return [{"event": "unreachable", "time": round(time.time(), 3), "error": news.error}]
    with suppress(ValueError, RecursionError):
        found = list(map(json.loads, news.data.splitlines())) if isinstance(news, Chunk) else [0]
        if len(events := [each for each in found if isinstance(each, dict)]) == len(found):
            return events
    raise ProtocolError("its events make no sense")


def first_to_happen(
    places: list[str | Host],
    args: dict[str, Any],
    timeout: float | None,
    tell: Callable[[str], object],
) -> dict[str, Any]:
    """The result of the first `wait --any` to succeed, with its `host`."""
    deadline = NEVER if timeout is None else time.monotonic() + timeout
    with closing(_follow(places, "wait", args | {"any": True}, deadline, None)) as followed:
        for follower, news in followed:
            host = name_of(follower.link.place)
            if isinstance(news, Result) and not isinstance(news.value, dict):
                news = follower.give_up("its answer makes no sense")
            if isinstance(news, Result):
                return dict(news.value, host=host)
            if isinstance(news, Unreachable):
                tell(f"{host or 'local'}: {news.error}" + "; trying again" * (not news.is_final))
    raise TimedOut(f"timed out after {timeout:g} s, with nothing found on any host")
