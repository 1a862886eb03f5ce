import pytest

from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, FINISH_REFUSED, Usage
from remit_router.model import Setback, Trouble
from tests.router.direct import client, direct
from tests.router.servers import AnthropicServer, OpenAIServer, Plain, ResponsesServer
from tests.router.talk import Turn, ask, results, user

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


async def test_a_thought_signature_in_a_delta_of_its_own_goes_back_on_its_call(router_for):
    extra = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    frames = [read(A[:5], id="c1"), part(A[5:]), delta(tool_calls=[extra]), read(B, id="c2")]
    first = await ask(await router_for(OpenAIServer([*frames, delta("stop"), DONE])))
    assert first.calls == [("fs_read", {"path": "a"}), ("fs_read", {"path": "b"})]

    after_restart = OpenAIServer(says("ok"))
    async with direct(after_restart) as provider:
        await provider.write(user("hi"), *results(first.reply))
    one, two = after_restart.requests[0]["messages"][1]["tool_calls"]
    assert (one["extra_content"], two.get("extra_content")) == (extra["extra_content"], None)


async def test_openrouters_reasoning_goes_back_in_whole_blocks():
    text = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "c2ln", "format": "google-gemini-v1"}
    details = [text | {"text": "H"}, text | {"text": "m."}, text | {"signature": "s"}, sealed]
    frames = [delta(reasoning=d.get("text"), reasoning_details=[d]) for d in details]
    server = OpenAIServer([*frames, *says(calls=[("fs_list", {})])], says("ok"))
    async with direct(server) as provider:
        reply = (await provider.write()).reply()
        await provider.write(user("hi"), *results(reply))
    assert server.requests[1]["messages"][1]["reasoning_details"] == [
        text | {"text": "Hm.", "signature": "s"},
        sealed | {"id": reply.calls[0].id},
    ]


USAGES = {
    "cache": (
        {"prompt_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 2}},
        {"cache_read_tokens": 5, "cache_write_tokens": 2},
    ),
    "deepseek": ({"prompt_cache_hit_tokens": 5}, {"cache_read_tokens": 5}),
    "reasoning only in the total": ({"total_tokens": 20}, {"output_tokens": 11}),
    "free": ({"cost": 0}, {"cost": 0}),
    "own key": (
        {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}},
        {"cost": 1.25},
    ),
}


@pytest.mark.parametrize(("counts", "expected"), USAGES.values(), ids=USAGES)
async def test_usage(counts, expected):
    usage = {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1} | counts}
    async with direct(OpenAIServer([delta("stop", content="a"), usage, DONE])) as provider:
        counted = (await provider.write()).last.usage
    assert counted == Usage(**{"input_tokens": 9, "output_tokens": 1} | expected)


async def test_only_a_client_of_this_format_is_left_what_is_not_read():
    logprobs = {"content": [{"token": "b", "logprob": -1}]}
    usage = {"prompt_tokens": 1, "completion_tokens_details": {"reasoning_tokens": 1}}
    frames = [
        delta(role="assistant", content="a", refusal=None),
        {"choices": [{"delta": {"content": "b", "annotations": ["x"]}, "logprobs": logprobs}]},
        delta("stop"),
        {"choices": [], "usage": usage},
    ]
    frames = [{"id": "x", "system_fingerprint": "fp", "usage": None} | frame for frame in frames]
    async with direct(OpenAIServer(frames, frames, says("a"))) as provider:
        assert (await provider.write(client=client("openai"))).unread == [
            {"system_fingerprint": "fp"},
            {"choices": [{"index": 0, "delta": {"annotations": ["x"]}, "logprobs": logprobs}]},
            {"usage": usage},
        ]
        assert not (await provider.write(client=client("anthropic"))).unread
        assert not (await provider.write(client=client("openai"))).unread


@pytest.mark.parametrize("server", [OpenAIServer, ResponsesServer, AnthropicServer])
async def test_a_stream_that_is_cut_anywhere_before_its_end_has_failed(server):
    frames = server.says("Half of ", "it", calls=[("fs_read", {"path": "a"})])
    stream = b"".join(f if isinstance(f, bytes) else server.event(f) for f in frames)
    endings = (b'"finish_reason": "', b'"stop_reason": "', b'"status": "completed", "output"')
    cuts = range(0, max(map(stream.find, endings)) + 20, 41)
    async with direct(server(*([stream[:cut]] for cut in cuts))) as provider:
        for _ in cuts:
            with pytest.raises(Setback) as raised:
                await provider.write()
            assert raised.value.trouble is Trouble.FAULT
