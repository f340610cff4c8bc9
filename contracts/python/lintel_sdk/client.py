"""A server of the program's own, and the connection to it."""

import itertools
import json
import os
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, Self, cast
from weakref import WeakSet

from .error import LintelError
from .models import Event
from .operations import Operations
from .subscription import Subscription

_PROTOCOL_VERSION = 1
_MAX_MESSAGE_BYTES = 32 << 20
_KEPT_COMPLAINT_LINES = 20


class Client(Operations):
    """Starts `lintel app-server` and talks to it. Any number of Python threads may share it."""

    def __init__(
        self,
        command: str | os.PathLike[str] = "lintel",
        args: Sequence[str] = (),
        *,
        env: Mapping[str, str] | None = None,
        name: str = "lintel-sdk",
    ) -> None:
        """`args` go to `lintel app-server`, and `env` is its whole environment."""
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen([command, "app-server", *args], stdin=pipe, stdout=pipe, stderr=pipe, env=env)
        except OSError as error:
            raise LintelError("failed", f"start {command}: {error.strerror}") from error
        self._input = cast("IO[bytes]", self._process.stdin)
        self._writing = threading.Lock()
        self._lock = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[object]] = {}
        self._subscriptions: WeakSet[Subscription] = WeakSet()
        self._ended: LintelError | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self.server = self.initialize({"clientInfo": {"name": name}, "lintel": {"protocol": _PROTOCOL_VERSION}})
        except BaseException:
            self.close()
            raise

    def call(self, method: str, params: object) -> object:
        """Perform an operation by its name. A refusal is a LintelError."""
        number, answer = next(self._ids), Future[object]()
        line = json.dumps({"id": number, "method": method, "params": params}, allow_nan=False).encode()
        if len(line) > _MAX_MESSAGE_BYTES:  # the server's refusal would have no id, so it could not end this call
            raise LintelError("invalid", f"{method} is longer than 32 MiB")
        with self._lock:
            if self._ended:
                raise self._ended
            self._waiting[number] = answer
        with self._writing, suppress(OSError, ValueError):  # the server has gone, and the reader says why
            self._input.write(line + b"\n")
            self._input.flush()
        return answer.result()

    def subscribe(self, keep: Callable[[Event], bool] = lambda _: True) -> Subscription:
        """Collect the events of every joined thread from now on, for as long as the result is held."""
        subscription = Subscription(keep)
        with self._lock:
            self._subscriptions.add(subscription)
            if self._ended:
                subscription.put(self._ended)
        return subscription

    def close(self) -> None:
        """End the server and its turns, and wait for that."""
        with self._writing, suppress(OSError):
            self._input.close()
        self._reader.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> None:
        complaint: deque[bytes] = deque(maxlen=_KEPT_COMPLAINT_LINES)
        with cast("IO[bytes]", self._process.stdout) as output, cast("IO[bytes]", self._process.stderr) as errors:
            listener = threading.Thread(target=complaint.extend, args=(errors,), daemon=True)
            listener.start()
            try:
                for line in output:
                    self._receive(json.loads(line))
            except Exception as error:  # noqa: BLE001 (whatever it is, the calls that wait must hear of it)
                self._process.kill()
                complaint.append(f"could not follow its output: {error!r}\n".encode())
            listener.join()
        said = b"".join(complaint).decode(errors="replace")
        ended = LintelError("failed", f"the server exited ({self._process.wait()}) {said}".strip())
        with self._lock:
            self._ended = ended
            for answer in self._waiting.values():
                answer.set_exception(ended)
            for subscription in self._subscriptions:
                subscription.put(ended)

    def _receive(self, message: dict[str, Any]) -> None:
        with self._lock:
            subscriptions = list(self._subscriptions)
            answer = self._waiting.pop(message.get("id") or 0, None)
        if "method" in message:
            for subscription in subscriptions:
                subscription.put(cast("Event", message))
        elif answer and (error := message.get("error")):
            answer.set_exception(LintelError(error.get("data", {}).get("code", "failed"), error["message"]))
        elif answer:
            answer.set_result(message["result"])
