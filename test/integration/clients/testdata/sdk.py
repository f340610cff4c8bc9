"""The Python SDK with a server of its own."""

import json
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from lintel_sdk import (
    Client,
    LintelError,
    ThreadHandle,
    TurnHandle,
    models,
    resume_thread,
    start_thread,
)

TOUCH = json.dumps({"calls": [{"name": "exec_command", "arguments": {"cmd": "touch made"}}]})
STALL = json.dumps({"text": "Wait", "break": "stall"})


def failure(action: Callable[[], object]) -> str:
    try:
        action()
    except LintelError as error:
        return f"{error.code}: {error}"
    raise AssertionError("it worked")


def no_screen(_: models.ApprovalRequestedEventParams) -> models.Decision:
    raise RuntimeError("no screen")


def steer_and_accept(question: models.ApprovalRequestedEventParams) -> models.Answer:
    assert question.get("command") == "touch made"
    steered.result().steer("And be brief.")
    return {"decision": "accept"}


def streams_whole(each: ThreadHandle) -> bool:
    text = f"{each.id} é😀\u2028\n" * 2000
    turn = each.start(json.dumps({"text": text, "deltas": 500}))
    return text == "".join(e["params"]["delta"] for e in turn if e["method"] == "item/agentMessage/delta")


with Client() as client:
    plain = start_thread(client, {"mode": "build"})
    assert "nobody to ask" in plain.run(TOUCH).text
    broken = start_thread(client, {"mode": "build"}, no_screen)
    assert "no screen" in broken.run(TOUCH).text
    assert not Path("made").exists()

    thread = start_thread(client, {"mode": "build"}, steer_and_accept)
    steered = Future[TurnHandle]()
    steered.set_result(thread.start(TOUCH))
    assert "And be brief" in steered.result().outcome().text
    assert Path("made").exists()

    stalled = thread.start(STALL)
    assert failure(lambda: thread.start("Busy?")).startswith("conflict")
    for event in stalled:
        if event["method"] == "item/agentMessage/delta":
            stalled.interrupt()
    assert stalled.outcome().turn["status"] == "interrupted"

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(streams_whole, [plain, broken]))

    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    assert thread.run(json.dumps({"text": '{"n":7}'}), outputSchema=schema).output == {"n": 7}
    assert "too rude" in failure(lambda: plain.run(json.dumps({"status": 400, "body": '{"error":{"message":"too rude"}}'})))
    assert failure(lambda: thread.run("x" * (33 << 20))).startswith("invalid")
    assert failure(lambda: resume_thread(client, {"threadId": "unknown"})).startswith("notFound")
    everything = client.subscribe()

assert "exited (0)" in failure(lambda: list(everything))
assert "exited (0)" in failure(lambda: client.thread_list({}))

with Client() as client:
    resumed = resume_thread(client, {"threadId": thread.id})
    assert len(resumed.opened["turns"]) == 3
    assert "Again" in resumed.run("Again.").text
    resumed.leave()

    # Only the newest handle of a thread answers.
    earlier: list[object] = []

    def agree(question: models.ApprovalRequestedEventParams) -> models.Decision:
        earlier.append(question)
        return "accept"

    resume_thread(client, {"threadId": start_thread(client, {"mode": "build"}, agree).id}).run(TOUCH)
    assert not earlier

assert "start ./absent" in failure(lambda: Client("./absent"))
assert "unknown flag: --nonsense" in failure(lambda: Client(args=["--nonsense"]))
assert "could not follow its output" in failure(lambda: Client(args=["--help"]))
