"""Reads Ollama's replies, and looks in them for signs of a prompt that was cut."""

import re

import orjson

from remit_core.pb import model_pb2 as pb
from remit_router.hosted.draft import Call, Draft, Json
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.malformed import malformed
from remit_router.model import Chunks

_BYTES_A_TOKEN = 4
_FAR_BELOW = 0.7
_UNPARSED_CALL = re.compile("error parsing tool call|tool call parsing failed|XML syntax error")
_IMAGES = re.compile(rb'"images":\[[^\]]*')


class OllamaDraft(Draft):
    def __init__(self, wire: str, token_limit: int, window: int, sent: Chunks) -> None:
        super().__init__(wire, token_limit)
        self._window = window
        self._sent = sent

    def read(self, frame: Json) -> None:
        message = frame.get("message") or {}
        if text := message.get("content"):
            self.text.append(text)
        if thinking := message.get("thinking"):
            self.reasoning.append(thinking)
        # Each comes whole, so its index, which has been missing or always 0, is not needed.
        for call in message.get("tool_calls") or ():
            function = call["function"]
            arguments = orjson.dumps(function.get("arguments") or {}).decode()
            self.calls.append(Call(function.get("name") or "", [arguments]))
        if frame.get("done"):
            self._read_end(frame)

    def recovers(self, report: Json) -> bool:
        if not _UNPARSED_CALL.search(str(report.get("error"))):
            return False
        self.calls.append(malformed())
        self.finish = pb.FINISH_COMPLETE
        self.close()
        return True

    def _read_end(self, frame: Json) -> None:
        self.close()
        self.usage.input_tokens = counted = frame.get("prompt_eval_count") or 0
        self.usage.output_tokens = frame.get("eval_count") or 0
        self.usage.cache_read_tokens = frame.get("prompt_eval_cached_count") or 0
        reason = frame.get("done_reason") or "stop"
        if reason not in ("stop", "length"):
            raise Failure(Cause.SERVER, f"it stopped with {reason}")
        self.finish = pb.FINISH_LENGTH if reason == "length" else pb.FINISH_COMPLETE
        if counted == self._window:
            raise Failure(Cause.TOO_LONG, f"it fills the window of {counted} tokens")
        if sum(map(len, self._sent)) > self._window * _BYTES_A_TOKEN:
            sent = len(_IMAGES.sub(b"", b"".join(self._sent))) // _BYTES_A_TOKEN
            if 0 < counted < sent * _FAR_BELOW and counted < self._window < sent:
                text = (
                    f"Ollama read only {counted} tokens of about {sent}, so it has most likely cut "
                    "the prompt. Update it, or raise the agent's context_window in remit.toml."
                )
                self.notices.append(pb.Notice(text=text))
