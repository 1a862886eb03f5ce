"""OpenAI's Chat Completions format, to and from a turn."""

import base64
import time
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field, ValidationError

from remit_core import images
from remit_core.binding import snake_case
from remit_core.errors import Invalid, NotFound, RemitError
from remit_core.pb.events_pb2 import STATUS_WAITING, ConversationStarted
from remit_core.pb.gateway_pb2 import RunRequest, TurnResult
from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Image, Message, Reply
from remit_core.wording import status_name

Json = dict[str, Any]

AGENT = "agent/"
_FINISH = {FINISH_LENGTH: "length", FINISH_REFUSED: "content_filter"}


class ImageUrl(BaseModel):
    url: str = ""

    def decoded(self) -> Image:
        kind, _, data = self.url.partition(";base64,")
        if not (kind.startswith("data:") and data):
            raise Invalid(
                "Remit fetches no images. Put the image itself in image_url.url, "
                "as data:image/png;base64,DATA."
            )
        try:
            return images.image(base64.b64decode(data))
        except ValueError:
            raise Invalid("The data in an image_url is not valid base64.") from None


class Part(BaseModel):
    type: str
    text: str = ""
    image_url: ImageUrl = ImageUrl()


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        taken = ("text", "image_url") if self.role == "user" else ("text",)
        if any(part.type not in taken for part in self.content):
            raise Invalid("An agent takes text, and images from the user. Leave out other parts.")
        return "\n".join(part.text for part in self.content if part.type == "text")

    @property
    def images(self) -> list[Image]:
        parts = self.content if isinstance(self.content, list) else []
        return [part.image_url.decoded() for part in parts if part.type == "image_url"]

    def as_message(self) -> Message:
        if self.role == "user":
            return Message(user=self.text, images=self.images)
        return Message(reply=Reply(text=self.text))


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    model: str
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None

    @classmethod
    def parse(cls, body: bytes) -> "ChatRequest":
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"][:3])) or "The body"
            raise Invalid(f"{place}: {first['msg']}.") from None

    def as_run(self) -> RunRequest:
        *earlier, last = self.messages
        if not self.model.startswith(AGENT):
            raise NotFound(f'There is no model "{self.model}". /v1/models lists the agents.')
        if last.role != "user":
            raise Invalid("The last message must be the user's: an agent runs its own tools.")
        instructions = [m.text for m in earlier if m.role in ("system", "developer")]
        history = [m.as_message() for m in earlier if m.role in ("user", "assistant")]
        start = ConversationStarted(
            agent=self.model.removeprefix(AGENT),
            instructions="\n\n".join(instructions),
            history=[m for m in history if m.user or m.images or m.reply.text],
        )
        return RunRequest(
            text=last.text, images=last.images, start=start, result_only=not self.stream
        )


class Answer:
    """One completion, whole or in chunks."""

    def __init__(self, request: ChatRequest, message_id: str) -> None:
        self._head = {
            "id": f"chatcmpl-{message_id}",
            "created": int(time.time()),
            "model": request.model,
        }

    def whole(self, result: TurnResult) -> Json:
        content = "\n\n".join(filter(None, [result.text, postscript(result)]))
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": content},
            "finish_reason": _FINISH.get(result.finish, "stop"),
        }
        body = {"choices": [choice], "usage": _usage(result), "remit": _state(result)}
        return self._head | {"object": "chat.completion"} | body

    def chunk(self, **delta: str) -> bytes:
        return self._frame(choices=[{"index": 0, "delta": delta, "finish_reason": None}])

    def last_chunk(self, result: TurnResult) -> bytes:
        choice = {"index": 0, "delta": {}, "finish_reason": _FINISH.get(result.finish, "stop")}
        return self._frame(choices=[choice], remit=_state(result))

    def usage_chunk(self, result: TurnResult) -> bytes:
        return self._frame(choices=[], usage=_usage(result))

    def _frame(self, **body: object) -> bytes:
        return frame(self._head | {"object": "chat.completion.chunk"} | body)


def frame(body: Json) -> bytes:
    return b"data: %b\n\n" % orjson.dumps(body)


def error_body(error: RemitError) -> Json:
    kind = snake_case(type(error).__name__)
    return {"error": {"message": str(error), "type": kind, "code": kind}}


def postscript(result: TurnResult) -> str:
    """What the person must know, for clients that show nothing but the text."""
    lost = [f"[The outcome of a {call.name} call is unknown.]" for call in result.unknown_outcomes]
    waiting = [
        f"[Waiting for leave to run {approval.tool}: `remit approvals approve {approval.id}`]"
        for approval in result.approvals
        if result.status == STATUS_WAITING
    ]
    return "\n".join(lost + waiting)


def _usage(result: TurnResult) -> Json:
    read, written = result.usage.input_tokens, result.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _state(result: TurnResult) -> Json:
    return {
        "conversation": result.conversation,
        "status": status_name(result.status),
        "approvals": [approval.id for approval in result.approvals],
    }
