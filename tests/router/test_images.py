from remit_core.pb.model_pb2 import Reply, ToolCall
from remit_router.history import without_images
from tests.router.servers import AnthropicServer, OpenAIServer
from tests.router.talk import PICTURE, ask, results, user

BASE64 = "iVBORw0K"
TWO_CALLS = Reply(
    calls=[ToolCall(id=letter * 9, name="fs_read", arguments="{}") for letter in "ab"]
)
HISTORY = [user("Compare", [PICTURE]), *results(TWO_CALLS, "a.png", images=[PICTURE])]


async def sent(router_for, wire):
    server = wire(wire.says("ok"))
    await ask(await router_for(server), *HISTORY)
    return server.requests[0]["messages"]


async def test_anthropic_gets_images_where_they_belong(router_for):
    source = {"type": "base64", "media_type": "image/png", "data": BASE64}
    image = {"type": "image", "source": source}
    request, _, done = await sent(router_for, AnthropicServer)
    assert request["content"] == [image, {"type": "text", "text": "Compare"}]
    assert [block["content"] for block in done["content"]] == [
        [{"type": "text", "text": "a.png"}, image]
    ] * 2


async def test_openai_gets_the_images_of_results_after_them_all(router_for):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{BASE64}"}}
    messages = await sent(router_for, OpenAIServer)
    assert "".join(message["role"][0] for message in messages) == "uattau"
    assert messages[0]["content"] == [{"type": "text", "text": "Compare"}, image]
    first, one, second, other = messages[-1]["content"]
    assert one == other == image
    assert "aaaaaaaaa" in first["text"] and "bbbbbbbbb" in second["text"]


def test_words_stand_in_for_the_local_model():
    history = b"".join(without_images(message).SerializeToString() for message in HISTORY)
    assert history.count(b"An image is left out") == 3
    assert PICTURE.data not in history
