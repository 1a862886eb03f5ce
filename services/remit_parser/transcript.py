"""What a reply has said and thought so far, and how much of that has been given out."""

from remit_core.pb.model_pb2 import Delta
from remit_parser.quoting import Prose


class Transcript:
    def __init__(self) -> None:
        self.is_blank = True
        self.answered = False  # Since the latest reasoning that held calls.
        self.thoughts: list[str] = []
        self.prose = Prose()
        self._text: list[str] = []  # Not yet released.
        self._reasoning: list[str] = []  # Likewise.
        self._released = False
        self._retracts = False
        self._last_shown = "\n"
        self._gap = ""  # The space after markup, shown only to keep two words apart.

    def show(self, text: str) -> None:
        if text:
            self._text.append(self._gap + text)
            self.prose.unread.append(self._gap + text)
            self._gap, self._last_shown = "", text[-1]
            if not text.isspace():
                self.answered, self.is_blank = True, False

    def show_example(self, text: str) -> None:
        self.prose.catch_up()
        self.show(text)
        self.prose.pass_over()

    def think(self, text: str) -> None:
        self._reasoning.append(text)
        self.thoughts.append(text)

    def skip(self, gap: str) -> None:
        """Markup has been taken out, and this space after it."""
        self._gap = "" if self._last_shown.isspace() else gap or self._gap

    def skip_calls(self, gap: str) -> None:
        self.skip(gap)
        self.prose = Prose()

    def retract(self) -> None:
        """All the text so far was reasoning."""
        self._reasoning += self._text
        self._text.clear()
        self.prose = Prose()
        self._retracts, self.answered, self.is_blank = self._released, False, True
        self._gap, self._last_shown = "", "\n"

    def release(self, delta: Delta) -> None:
        if self._retracts:
            delta.retracts, self._retracts = True, False
        if self._text:
            delta.text, self._released = "".join(self._text), True
            self._text.clear()
        if self._reasoning:
            delta.reasoning = "".join(self._reasoning)
            self._reasoning.clear()
