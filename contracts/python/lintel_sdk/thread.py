"""An open thread, and the answers to its questions."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias, Unpack
from weakref import WeakKeyDictionary

from .client import Client
from .error import LintelError
from .models import (
    Answer,
    ApprovalRequestedEventParams,
    Decision,
    Event,
    Thread,
    ThreadResumeParams,
    ThreadStartParams,
    TurnOptions,
)
from .subscription import Subscription
from .turn import Prompt, TurnHandle, TurnOutcome, input_of

Approver: TypeAlias = Callable[[ApprovalRequestedEventParams], Decision | Answer]
"""Answers a question that needs a person, on a Python thread of the SDK's. If it raises, the answer is no."""

_attended: WeakKeyDictionary[Client, dict[str, Subscription]] = WeakKeyDictionary()
"""For each thread of a client, the questions of its newest handle. No other answers them."""


def _dismiss(client: Client, thread_id: str) -> None:
    if questions := _attended.setdefault(client, {}).pop(thread_id, None):
        questions.close()


def _refuse(_: ApprovalRequestedEventParams) -> Answer:
    return {"decision": "decline", "reason": "this client has nobody to ask"}


def _is_question(event: Event) -> bool:
    return event["method"] == "approval/requested"


class ThreadHandle:
    """An open thread. Get one from start_thread or resume_thread."""

    def __init__(self, client: Client, opened: Thread, questions: Subscription, approve: Approver) -> None:
        self.id = opened["id"]
        self.opened = opened
        """The thread as it was when it was opened."""
        self._client = client
        self._questions = questions
        _dismiss(client, self.id)
        _attended[client][self.id] = questions
        threading.Thread(target=self._attend, args=(approve,), daemon=True).start()

    def start(self, prompt: Prompt, **options: Unpack[TurnOptions]) -> TurnHandle:
        """Start a turn, to stream, steer or interrupt."""
        return TurnHandle(self._client, {**options, "threadId": self.id, "input": input_of(prompt)})

    def run(self, prompt: Prompt, **options: Unpack[TurnOptions]) -> TurnOutcome:
        """Run a turn to its end. A failed turn raises LintelError."""
        return self.start(prompt, **options).outcome()

    def leave(self) -> None:
        """Leave the thread, so that the server can release it."""
        self._client.thread_leave({"threadId": self.id})
        _dismiss(self._client, self.id)

    def _attend(self, approve: Approver) -> None:
        with suppress(LintelError):  # the server has gone
            for event in self._questions:
                if event["method"] == "approval/requested" and event["params"]["threadId"] == self.id:
                    self._answer(event["params"], approve)

    def _answer(self, question: ApprovalRequestedEventParams, approve: Approver) -> None:
        def send(reply: Decision | Answer) -> None:
            answer: Answer = {"decision": reply} if isinstance(reply, str) else reply
            self._client.approval_answer({**answer, "threadId": self.id, "approvalId": question["approvalId"]})

        try:
            send(approve(question))
        except Exception as error:  # noqa: BLE001 (the turn must not wait for ever)
            with suppress(LintelError):  # the question is gone
                send({"decision": "decline", "reason": f"the client could not answer: {error}"})


def start_thread(client: Client, params: ThreadStartParams | None = None, approve: Approver = _refuse) -> ThreadHandle:
    """Open a new thread. Without `approve`, every question is refused."""
    questions = client.subscribe(_is_question)
    return ThreadHandle(client, client.thread_start(params or {})["thread"], questions, approve)


def resume_thread(client: Client, params: ThreadResumeParams, approve: Approver = _refuse) -> ThreadHandle:
    """Open a stored thread. Without `approve`, every question is refused."""
    questions = client.subscribe(_is_question)
    return ThreadHandle(client, client.thread_resume(params)["thread"], questions, approve)
