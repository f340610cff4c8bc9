"""One turn, from its start to its outcome."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from .client import Client
from .error import LintelError
from .models import Event, Input, Item, Turn, TurnStartParams

Prompt: TypeAlias = str | list[Input]
"""Text, or pieces of text and images."""


def input_of(prompt: Prompt) -> list[Input]:
    """Give a prompt as the protocol takes it."""
    return [{"type": "text", "text": prompt}] if isinstance(prompt, str) else prompt


@dataclass(frozen=True)
class TurnOutcome:
    """What a turn came to."""

    turn: Turn
    """Its status is completed or interrupted."""
    items: list[Item]
    text: str
    """The model's last message."""
    output: object = None
    """That message parsed, if the turn had an outputSchema and completed. The server has checked that it fits."""


class TurnHandle:
    """A turn that runs or waits. Iterate over it for its events, which end with the turn."""

    def __init__(self, client: Client, params: TurnStartParams) -> None:
        """Start the turn."""
        self._client = client
        self._thread_id = thread_id = params["threadId"]
        self._structured = params.get("outputSchema") is not None
        self._events = client.subscribe(lambda event: event["params"]["threadId"] == thread_id)
        self._items: list[Item] = []
        self._turn = client.turn_start(params)["turn"]
        self.id = turn_id = self._turn["id"]
        self._events.keep = lambda event: event["params"].get("turnId") == turn_id

    def __iter__(self) -> Iterator[Event]:
        while self._turn["status"] == "inProgress":
            event = next(self._events)
            if event["params"].get("turnId") != self.id:
                continue
            if event["method"] == "item/completed":
                self._items.append(event["params"]["item"])
            elif event["method"] == "turn/completed":
                self._turn = event["params"]["turn"]
            yield event

    def steer(self, prompt: Prompt) -> None:
        """Add input for the model's next step."""
        self._client.turn_steer({"threadId": self._thread_id, "expectedTurnId": self.id, "input": input_of(prompt)})

    def interrupt(self) -> None:
        """Ask the turn to end."""
        self._client.turn_interrupt({"threadId": self._thread_id, "turnId": self.id})

    def outcome(self) -> TurnOutcome:
        """Wait for the turn's end, and use up its events. A failed turn raises LintelError."""
        for _ in self:
            pass
        if self._turn["status"] == "failed":
            error = self._turn["error"]
            raise LintelError(error["code"], error["message"])
        said = [item["text"] for item in self._items if item["type"] == "agentMessage" and not item.get("abandoned")]
        text = said[-1] if said else ""
        parse = self._structured and self._turn["status"] == "completed"
        return TurnOutcome(self._turn, self._items, text, json.loads(text) if parse else None)
