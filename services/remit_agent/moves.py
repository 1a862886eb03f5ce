"""What a change of branch would record, and what the model would then see."""

from itertools import count

from remit_agent.tree import SAID, Tree
from remit_core.errors import Invalid, NotFound
from remit_core.ids import check_id
from remit_core.pb import branches_pb2 as pb
from remit_core.pb.events_pb2 import (
    MOVE_FORK,
    MOVE_REDO,
    MOVE_SWITCH,
    MOVE_UNDO,
    BranchMove,
    Event,
    Suppression,
)

GLIMPSES = 200
GLIMPSE_CHARACTERS = 200


def plan(
    tree: Tree, request: pb.ChangeBranchRequest
) -> tuple[list[Event], pb.ChangeBranchResponse]:
    move = _move(tree, request)
    move.request_id = request.request_id
    events, hidden = [Event(branch_moved=move)], set[int]()
    if ranges := [*request.suppress.ranges, *request.also_suppress.ranges]:
        if move.move != MOVE_FORK:
            raise Invalid("Events can be suppressed only on a new branch.")
        hidden = _selected(tree, move.to, ranges)
        starts = sorted(one for one in hidden if tree.kinds[one] != "call_finished")
        events.append(Event(suppressed=Suppression(sequences=starts)))
    return events, _effect(tree, move, set(tree.said(tree.tip)), set(tree.said(move.to)) - hidden)


def made_already(tree: Tree, request_id: str) -> pb.ChangeBranchResponse | None:
    for sequence in reversed(tree.moves) if request_id else ():
        if (move := tree.events[sequence].branch_moved).request_id == request_id:
            last = sequence + (tree.kinds[sequence + 1 : sequence + 2] == ["suppressed"])
            return _effect(tree, move, set(tree.said(sequence - 1)), set(tree.said(last)))
    return None


def _move(tree: Tree, request: pb.ChangeBranchRequest) -> BranchMove:
    match request.WhichOneof("change"):
        case "fork_at":
            return _fork(tree, request.fork_at or tree.tip, request.name, "fork")
        case "roll_back_to":
            _check_on(tree.path(tree.tip), request.roll_back_to)
            return _fork(tree, request.roll_back_to, request.name, "rollback")
        case "suppress" if request.suppress.ranges:
            return _fork(tree, tree.tip, request.name, "suppress")
        case "switch_to":
            if (name := request.switch_to) not in tree.branches:
                raise NotFound(f'There is no branch "{name}". There is {", ".join(tree.branches)}.')
            return BranchMove(branch=name, to=tree.tip_of(name), move=MOVE_SWITCH)
        case "undo" if request.undo:
            return BranchMove(branch=tree.current, to=_before(tree, request.undo), move=MOVE_UNDO)
        case "redo" if request.redo:
            if not (undone := tree.branches[tree.current].undone):
                raise Invalid("There is nothing to redo.")
            return BranchMove(branch=tree.current, to=undone[-1], move=MOVE_REDO)
    raise Invalid("Say what to change: the events to suppress, the turns to undo, or the like.")


def _fork(tree: Tree, at: int, name: str, purpose: str) -> BranchMove:
    if at > tree.tip:
        raise NotFound(f"There is no event {at}. The latest is {tree.tip}.")
    if name in tree.branches:
        raise Invalid(f'There is a branch "{name}" already. Choose another name, or switch to it.')
    name = name or next(new for n in count(1) if (new := f"{purpose}-{n}") not in tree.branches)
    check_id(name, of="branch")
    # With the step's results, so that its calls are neither left open nor run again.
    return BranchMove(branch=name, to=tree.step_around(at)[-1], move=MOVE_FORK)


def _before(tree: Tree, turns: int) -> int:
    messages = (one for one in tree.said(tree.tip) if tree.kinds[one] == "message")
    starts = [one for one in messages if not tree.events[one].message.delivery]
    if turns > len(starts):
        raise Invalid(
            f"This branch has {len(starts) or 'no'} turn{'s' * (len(starts) != 1)} to undo."
        )
    return starts[-turns] - 1


def _check_on(path: list[int], sequence: int) -> None:
    if sequence not in path:
        raise NotFound(f"There is no event {sequence} on this branch.")


def _selected(tree: Tree, tip: int, ranges: list[pb.Range]) -> set[int]:
    path, selected = tree.path(tip), set[int]()
    for given in ranges:
        first, last = given.first, given.last or given.first
        _check_on(path, first)
        _check_on(path, last)
        if not (found := [one for one in path if first <= one <= last and _is_seen(tree, one)]):
            raise Invalid(f"The model sees nothing of {first}..{last}. Name a message or a reply.")
        selected.update(found)
    for step in {tree.step_around(one) for one in selected}:
        if any(tree.kinds[one] in SAID and one not in selected for one in step):
            raise Invalid(
                f"That would split a call from its result. Take in all of {step[0]}..{step[-1]}."
            )
    return selected


def _is_seen(tree: Tree, sequence: int) -> bool:
    event, kind = tree.events[sequence], tree.kinds[sequence]
    return kind in (*SAID, "folded") or bool(
        event.turn_ended.note or event.conversation_started.history
    )


def _effect(tree: Tree, move: BranchMove, old: set[int], new: set[int]) -> pb.ChangeBranchResponse:
    removed, added = sorted(old - new), sorted(new - old)
    return pb.ChangeBranchResponse(
        branch=move.branch,
        at=move.to,
        removed=[_glimpse(tree, one) for one in removed[:GLIMPSES]],
        added=[_glimpse(tree, one) for one in added[:GLIMPSES]],
        removed_count=len(removed),
        added_count=len(added),
    )


def _glimpse(tree: Tree, sequence: int) -> pb.Glimpse:
    event = tree.events[sequence]
    match kind := tree.kinds[sequence]:
        case "message":
            text = event.message.text
        case "reply":
            calls = (f"{call.name} {call.arguments}" for call in event.reply.calls)
            text = " ".join([event.reply.text, *calls]).strip()
        case "call_finished":
            kind, text = "result", event.call_finished.result.text
        case _:
            kind, text = "injection", event.injected.text
    return pb.Glimpse(sequence=sequence, kind=kind, text=text[:GLIMPSE_CHARACTERS])
