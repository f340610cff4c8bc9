"""A typed client for Lintel, the coding agent."""

from . import models
from .client import Client
from .error import LintelError
from .subscription import Subscription
from .thread import Approver, ThreadHandle, resume_thread, start_thread
from .turn import Prompt, TurnHandle, TurnOutcome

__all__ = [
    "Approver",
    "Client",
    "LintelError",
    "Prompt",
    "Subscription",
    "ThreadHandle",
    "TurnHandle",
    "TurnOutcome",
    "models",
    "resume_thread",
    "start_thread",
]
