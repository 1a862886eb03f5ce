import pytest

from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, FINISH_REFUSED
from tests.router.servers import OpenAIServer, Plain
from tests.router.talk import Turn, ask, results

delta, says, DONE = OpenAIServer.delta, OpenAIServer.says, OpenAIServer.DONE
A, B = '{"path": "a"}', '{"path": "b"}'


def part(arguments, name=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def read(arguments, **fields):
    return part(arguments, "fs_read", **fields)


TWO_READS = {
    "no index": [read(A[:5], id="x"), part(A[5:]), read(B, id="y")],
    "constant index": [read(A, index=0, id="x"), read("", index=0, id="y"), part(B, index=0)],
    "constant index and id": [read(A, index=0, id="x"), read(B, index=0, id="x")],
    "neither index nor id": [read(A), read(B)],
    "objects": [read({"path": "a"}, index=0), read({"path": "b"}, index=1)],
    "interleaved": [
        read("", index=0),
        read(B[:4], index=1),
        part(A, index=0),
        part(B[4:], index=1),
    ],
    "name repeated": [read(A[:5], index=0, id="x"), read(A[5:], index=0), read(B, index=1)],
}


@pytest.mark.parametrize("frames", TWO_READS.values(), ids=TWO_READS)
async def test_calls_are_told_apart(router_for, frames):
    answer = await ask(await router_for(OpenAIServer([*frames, delta("stop"), DONE])))
    assert answer.calls == [("fs_read", {"path": "a"}), ("fs_read", {"path": "b"})]


MESSAGE = {"choices": [{"message": {"content": "ab"}, "finish_reason": "stop"}]}
SAYS_AB = {
    "comments": [b": PROCESSING\n\n", delta(content="ab"), b":\n\n", delta("stop"), DONE],
    "stop on every frame": [delta("stop", content="a"), delta("stop", content="b"), DONE],
    "no sentinel": [delta(content="ab"), delta("stop")],
    "no finish but a sentinel": [delta(content="ab"), DONE],
    "no last blank line": [delta(content="ab"), b"data: [DONE]"],
    "content in parts": [delta("stop", content=[{"type": "text", "text": "ab"}]), DONE],
    "nulls": [delta(content="ab", tool_calls=None), {"choices": None, "error": None}, DONE],
    "not streamed": Plain(200, MESSAGE),
}


@pytest.mark.parametrize("frames", SAYS_AB.values(), ids=SAYS_AB)
async def test_odd_streams_are_read(router_for, frames):
    reply = (await ask(await router_for(OpenAIServer(frames)))).reply
    assert (reply.text, reply.finish) == ("ab", FINISH_COMPLETE)


@pytest.mark.parametrize(
    ("frames", "finish"),
    [
        ([delta("length", content="a"), delta("stop")], FINISH_LENGTH),
        ([delta("content_filter")], FINISH_REFUSED),
        ([delta(refusal="No."), delta("stop")], FINISH_REFUSED),
    ],
)
async def test_finishes(router_for, frames, finish):
    assert (await ask(await router_for(OpenAIServer(frames)))).reply.finish == finish


@pytest.mark.parametrize("cut", [1, 4, 8, 9, 11, 12])
async def test_a_cut_off_call_is_seen_through_its_label(router_for, cut):
    server = OpenAIServer([read(A[:cut], index=0), delta("tool_calls"), DONE])
    reply = (await ask(await router_for(server))).reply
    assert reply.finish == FINISH_LENGTH
    assert reply.calls[0].error


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_goes_back_only_to_the_model_that_wrote_it(router_for, field):
    thought = [delta(**{field: "Hm."}), *says(calls=[("fs_list", {})])]
    server = OpenAIServer(thought, says("ok"), says("ok"))
    async with Turn(await router_for(server)) as turn:
        first = await turn.start()
        await turn.go_on(first.prefix, *results(first.reply))
        await turn.start(*results(first.reply), model="main/other")
    assert first.reply.reasoning == "Hm."
    assert server.requests[1]["messages"][1]["reasoning_content"] == "Hm."
    assert "Hm." not in str(server.requests[2])


async def test_fields_that_a_server_refuses_are_changed_for_good(router_for):
    complaints = [
        "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "Unrecognized request argument supplied: stream_options",
    ]
    refusals = [Plain(400, {"error": {"message": text}}) for text in complaints]
    server = OpenAIServer(*refusals, says("ok"), says("ok"))
    router = await router_for(server)
    for _ in range(2):
        await ask(router, max_output_tokens=99, tools=())
    first, *_, last = server.requests
    assert (first["max_tokens"], first["stream_options"]) == (99, {"include_usage": True})
    assert last.keys() == {"model", "stream", "messages", "max_completion_tokens"}
