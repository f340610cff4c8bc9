"""Events on their way from a client's reader to the program."""

from collections.abc import Callable
from queue import SimpleQueue
from typing import Self

from .error import LintelError
from .models import Event


class Subscription:
    """An iterator over the events that `keep` accepts. It raises LintelError once the server is gone."""

    def __init__(self, keep: Callable[[Event], bool]) -> None:
        self.keep = keep
        self._unread: SimpleQueue[Event | LintelError | None] = SimpleQueue()

    def put(self, news: Event | LintelError) -> None:
        """Take news from the client."""
        if isinstance(news, LintelError) or self.keep(news):
            self._unread.put(news)

    def close(self) -> None:
        """End the iteration after the events that have come."""
        self.keep = lambda _: False
        self._unread.put(None)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        news = self._unread.get()
        if news is None or isinstance(news, LintelError):
            self._unread.put(news)  # the end stays the end
            raise news or StopIteration
        return news
