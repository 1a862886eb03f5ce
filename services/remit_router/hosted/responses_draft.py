"""Reads OpenAI's Responses."""

from remit_core.pb import model_pb2 as pb
from remit_router.hosted.chat_draft import read_cost
from remit_router.hosted.draft import Call, Draft, Json
from remit_router.hosted.failures import Cause, Failure


class ResponsesDraft(Draft):
    def __init__(self, wire: str, token_limit: int) -> None:
        super().__init__(wire, token_limit)
        self._done: list[Json] = []
        self._begun: list[Call] = []  # Calls whose items are not yet done.
        self._items = 0
        # What has come in deltas, and so is not read again from its item.
        self._said = self._reasoned = False
        self._gap = ""  # To go before the next message's text.
        self._refused = False

    def read(self, frame: Json) -> None:
        match frame.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self.text.append(self._gap + frame["delta"])
                self._said, self._gap = True, ""
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.reasoning.append(frame["delta"])
                self._reasoned = True
            case "response.reasoning_summary_part.added" if frame.get("summary_index"):
                self.reasoning.append("\n\n")
            case "response.output_item.added" if frame["item"]["type"] == "function_call":
                self._begun.append(Call(frame["item"].get("name") or ""))
            case "response.function_call_arguments.delta" if self._begun:
                self._begun[-1].arguments.append(frame["delta"])
            case "response.output_item.done":
                self._read_item(frame["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._read_response(frame["response"])
            case "error":
                raise Failure.of_report(frame)
            case None if "output" in frame:
                self._read_response(frame)

    def signed(self) -> list[Json]:
        """Its encrypted reasoning, and enough of its other items to put them in their places."""
        needed = any(item["type"] == "reasoning" or "phase" in item for item in self._done)
        return self._done if needed else []

    def _read_item(self, item: Json) -> None:
        self._items += 1
        parts = item.get("content") or ()
        match kind := item["type"]:
            case "message":
                text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
                self._refused |= any(part.get("refusal") for part in parts)
                if text and not self._said:
                    self.text.append(self._gap + text)
                self._gap = "\n\n" if text else self._gap
                phase = {"phase": item["phase"]} if item.get("phase") else {}
                self._done.append({"type": kind, "text": text} | phase)
            case "reasoning":
                summary = item.get("summary") or []
                if not self._reasoned and (parts or summary):
                    self.reasoning.append("\n\n".join(part["text"] for part in parts or summary))
                # With neither, the provider would look for it in a store that is not kept.
                whole = {k: item[k] for k in ("encrypted_content", "content") if item.get(k)}
                if whole:
                    self._done.append(
                        {"type": kind, "id": item.get("id"), "summary": summary} | whole
                    )
            case "function_call":
                del self._begun[:1]
                self.calls.append(Call(item["name"], [item.get("arguments") or ""]))
                self._done.append({"type": kind})

    def _read_response(self, response: Json) -> None:
        status = response.get("status") or "completed"
        if response.get("error"):
            raise Failure.of_report({"error": response["error"]})
        if status not in ("completed", "incomplete"):
            raise Failure(Cause.DROPPED)
        for item in (response.get("output") or [])[self._items :]:
            self._read_item(item)
        self.calls += self._begun
        reason = (response.get("incomplete_details") or {}).get("reason")
        if self._refused or reason == "content_filter":
            self.finish = pb.FINISH_REFUSED
        else:
            self.finish = pb.FINISH_COMPLETE if status == "completed" else pb.FINISH_LENGTH
        counts = response.get("usage") or {}
        details = counts.get("input_tokens_details") or {}
        self.usage = pb.Usage(
            input_tokens=counts.get("input_tokens"),
            output_tokens=counts.get("output_tokens"),
            cache_read_tokens=details.get("cached_tokens"),
            cache_write_tokens=details.get("cache_write_tokens"),
        )
        read_cost(counts, self.usage)
        # llama.cpp calls a reply completed even when the limit has ended it.
        if self.finish == pb.FINISH_COMPLETE and self.at_limit:
            self.finish = pb.FINISH_LENGTH
        self.close()
