"""Load the built-in model and have it read its fixed prompts, while the user is still typing.

On a processor, reading a prompt is most of the wait, and the server keeps what it has read.
"""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from agent.errors import WorkingsError
from agent.job import Setup
from agent.models.base import Request
from agent.models.builtin import BuiltinModel
from agent.protocols import PROTOCOLS
from agent.protocols.base import View
from agent.tools.units import convert

_warming = threading.Lock()
_warmed: deque[Request] = deque(maxlen=8)


def warm(setup: Setup) -> None:
    """Returns at once. It never downloads a model, and never spends a key."""
    model = setup.model
    if isinstance(model, BuiltinModel) and model.on_disk and _warming.acquire(blocking=False):
        threading.Thread(target=_read_ahead, args=(setup, model), daemon=True).start()


def _read_ahead(setup: Setup, model: BuiltinModel) -> None:
    # A failure here will happen again in the first turn, where it can be shown.
    with suppress(WorkingsError):
        try:
            never = threading.Event()
            deque(model.prepare(never), maxlen=0)
            convert(Decimal(1), "km", "m")  # Pint takes a second to read its definitions
            turn = setup.new_turn("Hello")
            view = View(turn, (), model.context_tokens(), must_answer=False)
            for request in PROTOCOLS[turn.protocol].openings(view):
                if model.in_use:  # the user was quicker, and must not wait behind this
                    return
                if request not in _warmed:
                    deque(model.stream(replace(request, max_tokens=1), never), maxlen=0)
                    _warmed.append(request)
        finally:
            _warming.release()
