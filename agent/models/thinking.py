"""Keeps a model's reasoning apart from its answer, while both are still arriving."""

import re

from agent.events import TextDelta

OPEN, CLOSE = "<think>", "</think>"
_TAG = re.compile(f"({OPEN}|{CLOSE})")


class ReplyText:
    """Collects the text and the thought. `<think>` tags may be split across pieces."""

    def __init__(self) -> None:
        self._text = self._thought = self._held = ""
        self._thinking = self._opened = False

    @property
    def text(self) -> str:
        return well_formed(self._text)

    @property
    def thought(self) -> str:
        return well_formed(self._thought).strip()

    def add_thought(self, piece: str) -> list[TextDelta]:
        self._thought += piece
        return [TextDelta(text=well_formed(piece), thought=True)] if piece else []

    def add_text(self, piece: str) -> list[TextDelta]:
        piece = self._held + piece
        tail = piece[max(piece.rfind("<"), 0) :]
        unfinished = tail not in (OPEN, CLOSE) and (OPEN.startswith(tail) or CLOSE.startswith(tail))
        self._held = tail if unfinished else ""
        parts = _TAG.split(piece.removesuffix(self._held))
        return [delta for part in parts for delta in self._take(part)]

    def finish(self) -> list[TextDelta]:
        """What looked like the start of a tag was only text."""
        held, self._held = self._held, ""
        return self._take(held)

    def _take(self, part: str) -> list[TextDelta]:
        if self._thinking:
            self._thinking = part != CLOSE
            return self.add_thought(part) if self._thinking else []
        # An answer may also talk about the tags: in quotes, or in the middle of a sentence.
        if part == OPEN:
            self._opened = True
            if not self._text.endswith((" ", "`", '"', "'")):
                self._thinking = True
                return []
        if part == CLOSE and not self._opened and not self._text.endswith(("`", '"', "'")):
            # Some templates open the tag in the prompt, so all the text so far was reasoning.
            self._opened = True
            self._thought, self._text = self._thought + self._text, ""
            return []
        part = part if self._text else part.lstrip()
        self._text += part
        return [TextDelta(text=well_formed(part))] if part else []


def well_formed(text: str) -> str:
    """Joins the halves of an emoji that came in two pieces. A lone half could not be saved."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
