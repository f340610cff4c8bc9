"""Drives `lintel app-server` with OpenAI's Python SDK, and prints what it saw."""

import sys

from openai_codex import Codex, CodexConfig, Sandbox
from openai_codex.client import CodexClient
from openai_codex.generated.v2_all import TurnCompletedNotification
from openai_codex.models import JsonObject

config = CodexConfig(codex_bin=sys.argv[1], cwd=sys.argv[2])


def approve(method: str, params: JsonObject | None) -> JsonObject:
    print(method, (params or {}).get("command"))
    return {"decision": "accept"}


with CodexClient(config, approval_handler=approve) as client:
    client.initialize()
    thread_id = client.thread_start({"approvalPolicy": "untrusted"}).thread.id
    turn_id = client.turn_start(thread_id, "Make it.").turn.id
    while not isinstance(
        end := client.next_turn_notification(turn_id).payload, TurnCompletedNotification
    ):
        pass
    print(end.turn.status.value)

with Codex(config) as codex:
    thread = codex.thread_resume(thread_id, sandbox=Sandbox.workspace_write)
    result = thread.run("Again.")
    print(result.final_response, len(result.items), result.usage is not None)
    thread.set_name("Making")
    print([t.name for t in codex.thread_list().data])
    print(len(thread.read(include_turns=True).thread.turns))
    # By default the SDK says yes to whatever is asked, and expects a reviewing model to come first.
    print(codex.thread_start().run("Leave the sandbox.").final_response)
