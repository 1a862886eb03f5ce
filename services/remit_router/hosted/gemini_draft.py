"""Reads Gemini's replies, which have no end but that of the stream."""

import re
from collections.abc import Mapping

import orjson

from remit_core.pb import model_pb2 as pb
from remit_router.hosted.draft import Call, Draft, Json
from remit_router.hosted.failures import Cause, Failure
from remit_router.hosted.malformed import malformed

SIGNATURE = "thoughtSignature"
_BLOCKS = re.compile(
    "SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR|ESCALATION|PUP_"
)


class GeminiDraft(Draft):
    def __init__(self, wire: str, token_limit: int, tools: Mapping[str, str]) -> None:
        """`tools` has each one's own name, by the name that the model knows."""
        super().__init__(wire, token_limit)
        self._tools = tools
        # Its parts, less what the reply itself holds: a text's `length`, or that it is a `call`.
        self._places: list[Json] = []

    def read(self, frame: Json) -> None:
        if counts := frame.get("usageMetadata"):
            self._count(counts)
        if reason := (feedback := frame.get("promptFeedback") or {}).get("blockReason"):
            self._refuse("prompt", reason, feedback)
        for candidate in frame.get("candidates") or ():
            if not candidate.get("index"):
                for part in (candidate.get("content") or {}).get("parts") or ():
                    self._read_part(part)
                self._read_finish(candidate)

    def signed(self) -> list[Json] | None:
        return self._places if any(SIGNATURE in place for place in self._places) else None

    def _read_part(self, part: Json) -> None:
        signature = {SIGNATURE: part[SIGNATURE]} if part.get(SIGNATURE) else {}
        text = part.get("text") or ""
        if call := part.get("functionCall"):
            name, arguments = call.get("name") or "", orjson.dumps(call.get("args") or {})
            self.calls.append(Call(self._tools.get(name, name), [arguments.decode()]))
            self._places.append({"call": True, **signature})
        elif part.get("thought"):
            self.reasoning += [text] if text else []
            self._places += [part] if signature else []
        elif text or signature:
            self.text += [text] if text else []
            if not signature and self._places and self._places[-1].keys() == {"length"}:
                self._places[-1]["length"] += len(text)
            else:
                self._places.append({"length": len(text), **signature})

    def _read_finish(self, candidate: Json) -> None:
        said = candidate.get("finishMessage") or ""
        match reason := candidate.get("finishReason"):
            case None | "" | "FINISH_REASON_UNSPECIFIED":
                pass
            case "STOP":
                self.finish = self.finish or pb.FINISH_COMPLETE
            case "MAX_TOKENS" | "CONTINUATION":
                self.finish = pb.FINISH_LENGTH
            case "MALFORMED_FUNCTION_CALL" if self._tools:
                name = next((w for w in re.findall(r"[\w-]+", said) if w in self._tools), "")
                self.calls.append(malformed(self._tools.get(name, "")))
                self.finish = pb.FINISH_COMPLETE
            case _ if _BLOCKS.search(reason):
                self._refuse("reply", reason, candidate)
            case _:
                raise Failure(Cause.SERVER, f"it stopped with {reason}. {said}")

    def _refuse(self, what: str, reason: str, details: Json) -> None:
        ratings = details.get("safetyRatings") or ()
        why = ", ".join([reason, *(r["category"] for r in ratings if r.get("blocked"))])
        said = f"Gemini blocked the {what} ({why})."
        if any(place.get("length") for place in self._places):
            self.notices.append(pb.Notice(text=said))
        else:
            self.text.append(said)
        self.calls, self._places, self.finish = [], [], pb.FINISH_REFUSED

    def _count(self, counts: Json) -> None:
        def total(*kinds: str) -> int:
            return sum(counts.get(f"{kind}TokenCount") or 0 for kind in kinds)

        usage = self.usage
        usage.input_tokens = total("prompt", "toolUsePrompt") or usage.input_tokens
        usage.output_tokens = total("candidates", "thoughts") or usage.output_tokens
        usage.cache_read_tokens = total("cachedContent") or usage.cache_read_tokens
