import pytest

from remit_core import contracts
from remit_core.errors import Invalid, NotFound
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import STATUS_FAILED, Event
from remit_core.pb.recorder_pb2 import DeleteConversationRequest, ListInferencesRequest
from remit_recorder import inferences
from tests.records.places import converse


def reply(text="", **rest):
    return Event(reply={"text": text, "model": "main/m", **rest})


async def find(recorder, **request):
    return [r.inference async for r in recorder.list_inferences(ListInferencesRequest(**request))]


async def test_the_tail_is_the_latest_across_stretches(journal, recorder, monkeypatch):
    monkeypatch.setattr(inferences, "FIRST_STRETCH", 1)
    streams = [await converse(journal, name, agent=f"agent-{name}") for name in "ab"]
    for number in range(0, 24, 2):
        await streams[number // 2 % 2].append(reply(f"{number}"), reply(f"{number + 1}"))

    async def numbers(**request):
        return [int(row.reply.text) for row in await find(recorder, **request)]

    assert await numbers() == list(range(4, 24))
    assert await numbers(limit=100) == list(range(24))
    assert await numbers(limit=3, conversation="a") == [17, 20, 21]
    assert await numbers(limit=3, agent="agent-b") == [19, 22, 23]
    assert await numbers(conversation="b", sequence=5) == [3]


async def test_search_looks_in_all_that_a_model_wrote_and_in_failures(place):
    async with place().running() as ports:
        recorder = ports.bus.client(contracts.Recorder)
        events = [
            reply("A STRASSE"),
            reply(reasoning="which straße?"),
            reply(calls=[{"name": "go", "arguments": '{"to": "Strasse"}'}]),
            reply("something else"),
            Event(folded={"summary": "the strasse", "model": "main/small"}),
            Event(folded={"first": 1, "last": 2}),
            Event(turn_ended={"status": STATUS_FAILED, "error": "no such strasse"}),
        ]
        for name in ("c", "gone"):
            await converse(Journal(ports), name, *events)
        await recorder.delete_conversation(DeleteConversationRequest(conversation="gone"))

        found = await find(recorder, text="strasse")

        assert [row.WhichOneof("kind") for row in found] == [*["reply"] * 3, "summary", "failure"]
        assert len(await find(recorder)) == 6
        for name, why in (("gone", "was deleted"), ("never", "no conversation")):
            with pytest.raises(NotFound, match=why):
                await find(recorder, conversation=name)
        with pytest.raises(Invalid, match="At most"):
            await find(recorder, limit=10_001)


async def test_the_tail_decrypts_only_what_it_shows(place, monkeypatch):
    async with place().running(["vault"]) as ports:
        journal, opened = Journal(ports), []
        await converse(journal, "c", *[reply("text")] * 100)
        open_record = journal.open
        monkeypatch.setattr(journal, "open", lambda *a: opened.append(a) or open_record(*a))

        found = await inferences.latest(journal, ListInferencesRequest(limit=3))

    assert len(found) == 3
    assert len(opened) == 5  # With the conversation's start, and its turn's end.
