"""An event in a line, for `remit log`."""

from remit.terminal.reports import counted, of_image
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    DELIVERY_STEER,
    ConversationStarted,
    Event,
    Fold,
    Move,
    Preferences,
    UserMessage,
    Withholding,
)
from remit_core.wording import outcome_name, status_name


def of_event(event: Event) -> str:
    match event.WhichOneof("kind"):
        case "conversation_started":
            return _of_start(event.conversation_started)
        case "message":
            return of_message(event.message)
        case "preferences_changed":
            return _of_preferences(event.preferences_changed)
        case "prepared":
            setup = event.prepared
            return f"{setup.model or 'the default model'}, {counted(len(setup.tools), 'tool')}"
        case "reply":
            calls = (f"{call.name} {call.arguments}" for call in event.reply.calls)
            return _joined(event.reply.text, *calls)
        case "approval_requested":
            return f"{event.approval_requested.id}: {event.approval_requested.reason}"
        case "approval_answered":
            answer = event.approval_answered
            return f"{answer.approval_id}: {'yes' if answer.approved else 'no'} {answer.comment}"
        case "call_started":
            return f"{event.call_started.tool}, allowed by: {event.call_started.allowed_by}"
        case "call_finished":
            result = event.call_finished.result
            outcome = f"{outcome_name(result.outcome)}:"
            return _joined(outcome, *map(of_image, result.images), result.text)
        case "turn_paused":
            return "for maintenance"
        case "turn_ended":
            ended = event.turn_ended
            return _joined(status_name(ended.status), ended.error, ended.note)
        case "injected":
            return f"from {event.injected.source}: {event.injected.text}"
        case "folded":
            return _joined(of_fold(event.folded), event.folded.summary)
        case "withheld":
            return of_withholding(event.withheld)
        case "suppressed":
            return f"events {', '.join(map(str, event.suppressed.sequences))}"
        case "branch_moved":
            move = event.branch_moved
            return f"{Move.Name(move.move).removeprefix('MOVE_').lower()}, in branch {move.branch}"
        case "files_changed":
            return ", ".join(file.path for file in event.files_changed.files)
        case "erased":
            return "the conversation was deleted"
    return ""


def of_message(message: UserMessage) -> str:
    sender = message.sender
    marks = {
        f"from {sender.name or 'someone'} via {sender.source}": message.HasField("sender"),
        "steering": message.delivery == DELIVERY_STEER,
        "quiet": message.delivery == DELIVERY_QUIET,
        "pinned": message.pinned,
    }
    shown = (f"[{mark}]" for mark, applies in marks.items() if applies)
    return _joined(*shown, *map(of_image, message.images), message.text)


def of_fold(fold: Fold) -> str:
    fate = f"folded into a summary of level {fold.level}" if fold.summary else "left out"
    return f"Events {fold.first}..{fold.last} are {fate}."


def of_withholding(withheld: Withholding) -> str:
    what = [counted(len(withheld.call_ids), "result")] * bool(withheld.call_ids)
    what += ["images"] * withheld.images
    return f"Withheld from the model: {' and '.join(what)}. The provider said: {withheld.reason}"


def _of_start(start: ConversationStarted) -> str:
    parent = start.delegation.conversation
    return f"agent {start.agent} in {start.workspace}" + f", for {parent}" * bool(parent)


def _of_preferences(preferences: Preferences) -> str:
    changed = preferences.ListFields()
    return ", ".join(f"{field.name}: {'default' if to == '' else to}" for field, to in changed)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
