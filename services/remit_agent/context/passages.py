"""The pieces of a context. Each is kept, folded or left out as a whole."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import orjson

from remit_core.excerpts import shortened
from remit_core.pb.events_pb2 import Fold, Injection, UserMessage, Withholding
from remit_core.pb.model_pb2 import Message, Reply, ToolResult
from remit_core.usage import BYTES_PER_TOKEN, IMAGE_TOKENS

FRAME_BYTES = 32  # Around a reply, and around each of its calls.
# Counting an image's bytes too keeps a request well under the providers' limits on size.
IMAGE_BYTES_PER_TOKEN = 150
# In characters. Running more on to a message copies it.
LONGEST_RUN = 32_000
REMIT = "remit"

WITHHELD = "[This result is withheld, since the model's provider refused the request that held it.]"
NO_IMAGE = "\n[An image is left out here, since this model refused it.]"
SUMMARY = "[Your own summary of an earlier part of this conversation. It is not from the user.]"
LEFT_OUT = "[An earlier part of this conversation is left out here.]"
KEPT = "[From that part, word for word:]"


@dataclass(slots=True)
class Passage:
    kind: Literal["message", "step", "injection", "history", "summary"]
    # The sequence of the event that it starts with.
    first: int
    messages: list[Message]
    tokens: int
    # Its turn has ended, so the next message is not run on to it.
    closed: bool = False
    pinned: bool = False
    from_owner: bool = False
    opens_turn: bool = False
    topic: tuple[str, str] | None = None
    fold: Fold | None = None
    kept: Sequence["Passage"] = ()

    @property
    def last(self) -> int:
        return self.fold.last if self.fold else self.first

    def runs_on_from(self, before: "Passage", latest: Message) -> bool:
        """What is put to the model at one time goes in one message."""
        if self.kind == "step" or before.closed or latest.HasField("reply"):
            return False
        return self.kind == "injection" or 0 < len(latest.user) < LONGEST_RUN


def of_message(sequence: int, said: UserMessage) -> Passage:
    outside = said.HasField("sender")
    messages = [Message(user=_marked(said) if outside else said.text, images=said.images)]
    return Passage(
        "message",
        sequence,
        messages,
        _tokens(messages),
        pinned=said.pinned,
        from_owner=not outside,
        opens_turn=not said.delivery,
    )


def of_step(sequence: int, reply: Reply, results: Sequence[ToolResult] = ()) -> Passage:
    messages = [Message(reply=reply), *[Message(result=result) for result in results]]
    return Passage("step", sequence, messages, _tokens(messages))


def of_injection(sequence: int, injection: Injection) -> Passage:
    if injection.source == REMIT:
        text = f"[{injection.text}]"
    else:
        text = f"[Context from the module {injection.source}]\n{injection.text}"
    messages, topic = [Message(user=text)], (injection.source, injection.topic)
    return Passage("injection", sequence, messages, _tokens(messages), topic=topic)


def of_history(sequence: int, history: Sequence[Message]) -> Passage:
    return Passage("history", sequence, list(history), _tokens(history), closed=True)


def of_fold(fold: Fold, covered: Iterable[Passage]) -> Passage:
    chosen = set(fold.kept)
    kept = [_cut(part, fold.longest_kept) for part in parts_of(covered) if part.first in chosen]
    heading = f"{SUMMARY}\n{fold.summary}" if fold.summary else LEFT_OUT
    message = Message(user=f"{heading}\n\n{KEPT}" if kept else heading)
    messages = [joined(message, *(part.messages[0] for part in kept))]
    return Passage("summary", fold.first, messages, _tokens(messages), fold=fold, kept=kept)


def parts_of(covered: Iterable[Passage]) -> list[Passage]:
    """The messages and injections among them, and those that their summaries have kept."""
    parts = (part for passage in covered for part in passage.kept or (passage,))
    return [part for part in parts if part.kind in ("message", "injection")]


def joined(first: Message, *rest: Message) -> Message:
    whole = Message()
    whole.CopyFrom(first)
    more = "".join(f"\n\n{message.user}" for message in rest)
    if whole.HasField("result"):
        whole.result.text += more
    else:
        whole.user += more
        whole.images.extend(image for message in rest for image in message.images)
    return whole


def without(passage: Passage, withheld: Withholding) -> Passage:
    call_ids = set(withheld.call_ids)

    def cleared(message: Message) -> Message:
        result = message.result
        if result.call_id in call_ids:
            text = WITHHELD
        elif withheld.images and result.images:
            text = result.text + NO_IMAGE
        elif withheld.images and message.images:
            return Message(user=message.user + NO_IMAGE)
        else:
            return message
        return Message(result=ToolResult(call_id=result.call_id, outcome=result.outcome, text=text))

    messages = [*map(cleared, passage.messages)]
    kept = [without(part, withheld) for part in passage.kept]
    return replace(passage, messages=messages, tokens=_tokens(messages), kept=kept)


def unsigned(passage: Passage) -> Passage:
    """A signature may vouch for all that came before it, and is refused once that has changed."""
    if not passage.messages[0].reply.HasField("signed"):
        return passage
    reply = Message()
    reply.CopyFrom(passage.messages[0])
    reply.reply.ClearField("signed")
    return replace(passage, messages=[reply, *passage.messages[1:]])


def _cut(part: Passage, longest: int) -> Passage:
    [message] = part.messages
    if part.pinned or not 0 < longest < len(message.user):
        return part
    messages = [Message(user=shortened(message.user, longest), images=message.images)]
    return replace(part, messages=messages, tokens=_tokens(messages))


def _marked(said: UserMessage) -> str:
    """Neither the name nor a line of the text can pass for an agent's, the owner's or Remit's."""
    name = orjson.dumps(re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", said.sender.name)).decode()
    quoted = "".join(f"\n> {line}" for line in said.text.splitlines())
    return f"[From {name} ({said.sender.source}), who is not the user]{quoted}"


def _tokens(messages: Iterable[Message]) -> int:
    tokens = 0
    for message in messages:
        size = _shown_bytes(message.reply) if message.HasField("reply") else message.ByteSize()
        for image in message.images or message.result.images:
            size -= (weight := len(image.data))
            tokens += max(IMAGE_TOKENS, weight // IMAGE_BYTES_PER_TOKEN)
        tokens += 4 + size // BYTES_PER_TOKEN
    return tokens


def _shown_bytes(reply: Reply) -> int:
    """Its signature, its repairs and the like are kept for the record, or cost no tokens."""
    calls = [call.name + call.arguments for call in reply.calls]
    written = "".join([reply.text, reply.reasoning, *calls])
    return len(written.encode()) + FRAME_BYTES * (1 + len(calls))
