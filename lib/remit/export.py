"""A conversation for keeping: as data with every branch, or its current branch as Markdown."""

import base64
import re
from collections.abc import Iterable, Iterator

from google.protobuf.json_format import MessageToDict

from remit.terminal import rows
from remit.terminal.output import Row
from remit.terminal.progress import describe_call
from remit_core.pb.events_pb2 import STATUS_ABORTED, STATUS_FAILED, UserMessage
from remit_core.pb.model_pb2 import Image, Message, Reply, ToolCall, ToolResult
from remit_core.pb.recorder_pb2 import ReadLogResponse
from remit_core.ports import FORMAT_VERSION
from remit_core.wording import outcome_name, status_name


def as_data(conversation: str, log: list[ReadLogResponse]) -> Row:
    events = []
    for read in log:
        [(_, body)] = read.entry.event.ListFields()
        row = rows.of_entry(read.entry)
        row["event"] = MessageToDict(body, preserving_proto_field_name=True)  # With its images.
        del row["summary"]
        events.append(row | {"whole_text": read.whole_text} if read.whole_text else row)
    return {"format": FORMAT_VERSION, "conversation": conversation, "events": events}


def as_markdown(conversation: str, log: list[ReadLogResponse]) -> str:
    branch = _current_branch(log)
    suppressed = {n for read in branch for n in read.entry.event.suppressed.sequences}
    transcript, blocks = _Transcript(), [f"# Conversation {conversation}"]
    for read in branch:
        blocks += transcript.of_event(read)
        if read.entry.envelope.sequence in suppressed:
            blocks.append("*This was later hidden from the model.*")
    return "\n\n".join(filter(None, blocks)) + "\n"


def messages_as_markdown(messages: Iterable[Message]) -> str:
    transcript = _Transcript()
    return "\n\n".join(block for m in messages for block in transcript.of_message(m) if block)


def _current_branch(log: list[ReadLogResponse]) -> list[ReadLogResponse]:
    branch, sequence = [], len(log)
    while sequence:
        branch.append(log[sequence - 1])
        sequence = branch[-1].entry.envelope.parent
    return branch[::-1]


class _Transcript:
    """Gives blocks of Markdown. It remembers each call, for its result and its approval."""

    def __init__(self) -> None:
        self._tools: dict[str, str] = {}
        self._asked: dict[str, str] = {}

    def of_event(self, read: ReadLogResponse) -> Iterator[str]:
        event = read.entry.event
        match event.WhichOneof("kind"):
            case "conversation_started":
                start, time = event.conversation_started, rows.of_time(read.entry.envelope.time)
                yield f"Started {time} with agent {start.agent} in {start.workspace}."
                yield _quoted(start.instructions)
                yield messages_as_markdown(start.history)
            case "message":
                yield from _user(event.message)
            case "reply":
                yield from self._reply(event.reply)
            case "call_finished":
                yield from self._result(event.call_finished.result, read.whole_text)
            case "approval_requested":
                asked = event.approval_requested
                call = describe_call(ToolCall(name=asked.tool, arguments=asked.arguments), 100)
                self._asked[asked.id] = call = "a sub-agent's " * bool(asked.delegated_by) + call
                yield _quoted(f"Asked for approval of {call}\n{asked.reason}")
            case "approval_answered":
                answer = event.approval_answered
                verdict = "Approved" if answer.approved else "Denied"
                call = self._asked.get(answer.approval_id, "a call")
                yield _quoted(f"{verdict} {call}\n{answer.comment}")
            case "injected":
                yield _quoted(f"From {event.injected.source}: {event.injected.text}")
            case "folded" if event.folded.summary:
                yield _quoted(f"Earlier messages were summarised: {event.folded.summary}")
            case "turn_ended" if event.turn_ended.status in (STATUS_FAILED, STATUS_ABORTED):
                end = event.turn_ended
                yield _quoted(f"Turn {status_name(end.status)}. {end.error}{end.note}")

    def of_message(self, message: Message) -> Iterator[str]:
        if message.HasField("reply"):
            return self._reply(message.reply)
        if message.HasField("result"):
            return self._result(message.result)
        return _user(UserMessage(text=message.user, images=message.images))

    def _reply(self, reply: Reply) -> Iterator[str]:
        yield f"## Assistant ({reply.model})" if reply.model else "## Assistant"
        yield _quoted(reply.reasoning)
        yield reply.text
        for call in reply.calls:
            self._tools[call.id] = call.name
            yield f"**Call of {call.name}**"
            yield fenced(call.arguments, "json")

    def _result(self, result: ToolResult, whole_text: str = "") -> Iterator[str]:
        tool = self._tools.get(result.call_id, "a call")
        yield f"**Result of {tool}: {outcome_name(result.outcome)}**"
        yield fenced(whole_text or result.text)
        yield from map(_image, result.images)


def fenced(text: str, language: str = "") -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"


def _user(message: UserMessage) -> Iterator[str]:
    sender = message.sender
    yield f"## User ({sender.name}, via {sender.source})" if sender.source else "## User"
    yield message.text
    yield from map(_image, message.images)


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.strip().splitlines())


def _image(image: Image) -> str:
    return f"![image](data:{image.media_type};base64,{base64.b64encode(image.data).decode()})"
