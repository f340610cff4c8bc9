"""Run a task in the current folder, and then ask for a report as JSON.

    pip install ./contracts/python
    python examples/python/main.py "Add a changelog"
"""

import json
import sys

from lintel_sdk import Client, models, start_thread

REPORT = {
    "type": "object",
    "properties": {"files": {"type": "array", "items": {"type": "string"}}},
    "required": ["files"],
    "additionalProperties": False,
}


def edits_only(question: models.ApprovalRequestedEventParams) -> models.Decision:
    """Allow edits, and nothing else that needs a yes."""
    return "accept" if "changes" in question else "decline"


def main(task: str) -> None:
    with Client() as client:
        thread = start_thread(client, {"mode": "build"}, edits_only)

        turn = thread.start(task)
        for event in turn:
            if event["method"] == "item/agentMessage/delta":
                print(event["params"]["delta"], end="", flush=True)
        print(f"\n{turn.outcome().turn['status']}")

        report = thread.run("Which files did you change?", outputSchema=REPORT)
        print(json.dumps(report.output, separators=(",", ":")))


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
