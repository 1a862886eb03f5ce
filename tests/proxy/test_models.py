"""The list of models, and embeddings."""

from contextlib import asynccontextmanager

import anthropic
import openai
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from tests.router.servers import OpenAIServer


async def test_models_in_each_clients_shape(open_door):
    door = await open_door(OpenAIServer(models=["m", "org/model:q4"]))

    for client, missing in (door.openai, openai), (door.anthropic, anthropic):
        listed = [model.id async for model in client.models.list()]
        assert listed[:3] == ["agent/default", "main/m", "main/org/model:q4"]
        for name in listed[:3]:
            assert (await client.models.retrieve(name)).id == name
        for name in ("agent/nobody", "main/absent", "absent/m"):
            with pytest.raises(missing.NotFoundError):
                await client.models.retrieve(name)

    assert (await door.anthropic.models.retrieve("main/m")).display_name == "main/m"


class Embedder(OpenAIServer):
    """A vector is its input's length, and a half."""

    @asynccontextmanager
    async def running(self):
        app = web.Application()
        app.router.add_post("/v1/embeddings", self._embed)
        async with Server(app) as server:
            self.url = str(server.make_url("/v1"))
            yield self

    async def _embed(self, request):
        self.requests.append(body := await request.json())
        rows = [{"index": n, "embedding": [len(one), 0.5]} for n, one in enumerate(body["input"])]
        return web.json_response({"data": rows, "usage": {"prompt_tokens": 4}})


@pytest.mark.parametrize("encoding", ["float", openai.omit], ids=["float", "base64"])
async def test_embeddings_of_strings_and_of_token_ids(open_door, encoding):
    server = Embedder()
    create = (await open_door(server)).openai.embeddings.create
    options = {"encoding_format": encoding, "dimensions": 2, "extra_body": {"truncate": "END"}}

    for given, lengths in ("abc", [3]), (["a", "bc"], [1, 2]), ([7, 8], [2]), ([[7], [8]], [1, 1]):
        answer = await create(model="main/e", input=given, **options)
        assert [row.embedding for row in answer.data] == [[length, 0.5] for length in lengths]

    assert (answer.usage.prompt_tokens, answer.remit["route"]) == (4, "main/e")
    assert server.requests[-1].items() >= {"model": "e", "dimensions": 2, "truncate": "END"}.items()
    with pytest.raises(openai.NotFoundError):
        await create(model="absent/e", input="a")
