"""Reads OpenAI's chat completions."""

from typing import Any

import orjson

from remit_core.pb import model_pb2 as pb
from remit_router.hosted.draft import Call, Draft, Json
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.malformed import malformed

_FINISHES = {
    "length": pb.FINISH_LENGTH,
    "model_length": pb.FINISH_LENGTH,
    "content_filter": pb.FINISH_REFUSED,
}
_FAULTS = ("error", "abort", "insufficient_system_resource", "network_error")
# What is read, or is of no use to a client, at each level of a frame.
_OF_FRAME = frozenset({"id", "object", "created", "model", "choices", "obfuscation"})
_OF_CHOICE = frozenset({"index", "delta", "message", "finish_reason"})
_OF_DELTA = frozenset(
    {"role", "content", "reasoning", "reasoning_content", "tool_calls", "reasoning_details"}
    | {"extra_content", "function_call"}
)
_PLAIN_USAGE = frozenset({"prompt_tokens", "completion_tokens", "total_tokens"})


def read_usage(counts: Json, usage: pb.Usage) -> None:
    details = counts.get("prompt_tokens_details") or {}
    usage.input_tokens = _count(counts.get("prompt_tokens"))
    # Google and xAI count reasoning only in the total.
    beyond_input = _count(counts.get("total_tokens")) - usage.input_tokens
    usage.output_tokens = max(_count(counts.get("completion_tokens")), beyond_input)
    usage.cache_read_tokens = _count(
        details.get("cached_tokens")
        or counts.get("prompt_cache_hit_tokens")
        or counts.get("cached_tokens")
    )
    usage.cache_write_tokens = _count(details.get("cache_write_tokens"))
    read_cost(counts, usage)


def _count(given: float | None) -> int:
    """Some servers give -1 for "not counted"."""
    return max(0, int(given or 0))


def read_cost(counts: Json, usage: pb.Usage) -> None:
    cost = counts.get("cost")
    if isinstance(cost, dict):  # Perplexity's.
        cost = cost.get("total_cost")
    if isinstance(cost, int | float) and cost >= 0:
        # With the user's own key, OpenRouter's cost is only its fee.
        upstream = (counts.get("is_byok") and counts.get("cost_details")) or {}
        usage.cost = cost + (upstream.get("upstream_inference_cost") or 0)


class ChatDraft(Draft):
    def __init__(self, wire: str, token_limit: int, *, keeps_unread: bool = False) -> None:
        super().__init__(wire, token_limit, keeps_unread=keeps_unread)
        self._by_index: dict[int | None, tuple[str, int]] = {}
        self._signed: Json = {}
        self._signed_calls: dict[int, Json] = {}
        self._details: list[Json] = []
        self._passed_on: Json = {}
        self._has_begun = self._has_stopped = False

    def read(self, frame: Json) -> None:
        self._has_begun = True
        if usage := frame.get("usage"):
            read_usage(usage, self.usage)
            self.unlimited_tokens = self.usage.output_tokens - _count(
                usage.get("completion_tokens")
            )
        for choice in frame.get("choices") or ():
            if choice.get("index"):  # One of several, which only a client asks for.
                continue
            went_on = False
            if (delta := choice.get("delta")) is None and (delta := choice.get("message")):
                self.finish = self.finish or pb.FINISH_COMPLETE
            if delta:
                if content := delta.get("content"):
                    self._read_content(content)
                    went_on = self._has_stopped
                if len(delta) > 1 or not content:
                    self._read_rest(delta)
            # Some proxies put "stop" on every frame: it ends nothing, and outranks nothing.
            if reason := choice.get("finish_reason"):
                if reason in _FAULTS:
                    raise Failure.of_report(choice) if "error" in choice else Failure(Cause.DROPPED)
                self.finish = _FINISHES.get(reason) or self.finish or pb.FINISH_COMPLETE
                self._has_stopped = True
            if went_on and self.finish == pb.FINISH_COMPLETE:
                self.finish = pb.FINISH_UNSPECIFIED
        if self.keeps_unread and (unread := self._left_of(frame)):
            self.leave(unread, at_once="choices" in unread)

    def recovers(self, report: Json) -> bool:
        """Groq checks calls itself, and gives back one that it refuses. The parser may mend it."""
        error = report.get("error")
        if not (isinstance(error, dict) and error.get("code") == "tool_use_failed"):
            return False
        written = str(error.get("failed_generation") or "").strip()
        if written.startswith(("{", "[")):
            self.text.append(f"<tool_call>{written}</tool_call>")
        elif written.startswith("<"):
            self.text.append(written)
        else:
            self.calls.append(malformed())
        self.finish = pb.FINISH_COMPLETE
        self.close()
        return True

    def close(self) -> None:
        super().close()
        if self._has_begun:
            self.finish = self.finish or pb.FINISH_COMPLETE

    def signed(self) -> Json:
        signed = self._signed
        if self.keeps_unread or any(d.get("signature") or d.get("data") for d in self._details):
            signed |= {"reasoning_details": self._details} if self._details else {}
        if self._signed_calls:
            signed["tool_calls"] = [self._signed_calls.get(n, {}) for n in range(len(self.calls))]
        return signed

    def _read_content(self, content: Any) -> None:
        if isinstance(content, str):
            self.text.append(content)
            return
        for part in content:  # Mistral's reasoning models.
            self.text.append(part.get("text", ""))
            self.reasoning += [thought.get("text", "") for thought in part.get("thinking", ())]

    def _read_rest(self, delta: Json) -> None:
        if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
            self.reasoning.append(reasoning)
        if refusal := delta.get("refusal"):
            self.finish = pb.FINISH_REFUSED
            if not self.keeps_unread:
                self.text.append(refusal)
        for part in delta.get("tool_calls") or ():
            self._read_call(part)
        if legacy := delta.get("function_call"):
            self._read_call({"function": legacy})
        for detail in delta.get("reasoning_details") or ():
            self._read_detail(detail)
        if extra := delta.get("extra_content"):
            self._signed["extra_content"] = extra

    def _read_detail(self, detail: Json) -> None:
        """OpenRouter's reasoning comes in fragments, and must go back in whole blocks."""
        last = self._details[-1] if self._details else {}
        same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
        if not (last and same) or "data" in detail or last.get("signature"):
            self._details.append(dict(detail))
            return
        for name, value in detail.items():
            if value:
                last[name] = (
                    (last.get(name) or "") + value if name in ("text", "summary") else value
                )

    def _read_call(self, part: Json) -> None:
        function = part.get("function") or {}
        index, new_id, name = part.get("index"), part.get("id") or "", function.get("name") or ""
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else orjson.dumps(arguments).decode()

        known_id, place = self._by_index.get(index, ("", -1))
        if place < 0 and not (name or new_id) and self.calls:
            place = len(self.calls) - 1  # A signature on its own may have lost its index.
        call = self.calls[place] if place >= 0 else None
        # The index may be missing, or the same for every call, so a second name can start a new
        # call too. But some servers only repeat the name with each part of the arguments.
        if call is None or (
            name
            and call.name
            and (
                name != call.name
                or new_id not in ("", known_id)
                or (arguments.startswith("{") and _is_json("".join(call.arguments)))
            )
        ):
            call, place = Call(), len(self.calls)
            self.calls.append(call)
            self._by_index[index] = new_id, place
        call.name = call.name or name
        call.arguments.append(arguments)
        if extra := part.get("extra_content"):
            self._signed_calls[place] = {"extra_content": extra}

    def _left_of(self, frame: Json) -> Json:
        unread = {}
        for name, value in frame.items():
            # What every frame repeats, such as system_fingerprint, is passed on once.
            if name not in _OF_FRAME and value != self._passed_on.get(name):
                self._passed_on[name] = value
                if value is not None and not (name == "usage" and value.keys() <= _PLAIN_USAGE):
                    unread[name] = value
        for choice in frame.get("choices") or ():
            if rest := choice if choice.get("index") else _unread_of(choice):
                unread.setdefault("choices", []).append(rest)
        return unread


def _unread_of(choice: Json) -> Json:
    rest = {}
    for name, value in choice.items():
        if not value:
            continue
        if name not in _OF_CHOICE:
            rest[name] = value
        elif name in ("delta", "message") and not value.keys() <= _OF_DELTA:
            more = {key: part for key, part in value.items() if part and key not in _OF_DELTA}
            rest |= {name: more} if more else {}
    return {"index": 0} | rest if rest else rest


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True
