from contextlib import aclosing

from remit_core.inbox import Inbox
from remit_core.pb.recorder_pb2 import DeleteConversationRequest, FollowEventsRequest
from tests.records.places import converse, said


async def take(responses, count):
    return [await anext(responses) for _ in range(count)]


async def first(recorder, count, **request):
    async with aclosing(recorder.follow_events(FollowEventsRequest(**request))) as responses:
        return await take(responses, count)


def texts(responses):
    return [response.entry.event.message.text for response in responses]


async def test_going_on_from_any_cursor_loses_and_repeats_nothing(journal, recorder):
    a, b = journal.conversation("a"), journal.conversation("b")
    await a.append(*said("1", "2", "3"))
    await Inbox(journal, "a").post(lambda: said("only in the inbox"))
    await b.append(*said("4", "5"))
    await a.append(*said("6"))

    everything = await first(recorder, 6)

    assert texts(everything) == list("123456")
    assert [response.conversation for response in everything] == list("aaabba")
    for seen, response in enumerate(everything[:-1], 1):
        assert await first(recorder, 6 - seen, cursor=response.cursor) == everything[seen:]
    rest_of_a = await first(recorder, 2, cursor=everything[1].cursor, conversation="a")
    assert texts(rest_of_a) == ["3", "6"]


async def test_following_from_now_starts_with_a_cursor(journal, recorder):
    stream = journal.conversation("a")
    await stream.append(*said("old"))

    async with aclosing(recorder.follow_events(FollowEventsRequest(from_now=True))) as responses:
        subscribed = await anext(responses)
        await stream.append(*said("new", "newer"))
        news = await take(responses, 2)

    assert not subscribed.HasField("entry")
    assert texts(news) == ["new", "newer"]
    assert await first(recorder, 2, cursor=subscribed.cursor) == news


async def test_a_damaged_conversation_is_passed_over(ports, journal, recorder):
    await ports.log.append("conversation.damaged", 0, b"\xff not a commit")
    await journal.conversation("a").append(*said("whole"))

    assert texts(await first(recorder, 1)) == ["whole"]


async def test_of_a_deleted_conversation_only_the_deletion_shows(journal, recorder):
    await converse(journal, "gone")
    await recorder.delete_conversation(DeleteConversationRequest(conversation="gone"))
    await journal.conversation("a").append(*said("whole"))

    deletion, next_one = await first(recorder, 2)

    assert (deletion.conversation, deletion.entry.event.WhichOneof("kind")) == ("gone", "erased")
    assert texts([next_one]) == ["whole"]


async def test_a_reader_that_falls_far_behind_misses_nothing(ports, monkeypatch):
    monkeypatch.setattr("remit_core.cluster.log.BUFFER_BYTES", 1000)
    positions = [await ports.log.append("s", 0, b"first")]

    async with aclosing(ports.log.follow(None)) as items:
        seen = [await anext(items)]
        for _ in range(40):
            positions.append(await ports.log.append("s", positions[-1], b"x" * 100))
        seen += await take(items, 40)

    assert [item.position for item in seen] == positions
    assert [item.position async for item in ports.log.read("s")] == positions
