"""The official clients, through Remit, to real llama.cpp in the other's format."""

from contextlib import nullcontext
from typing import NamedTuple

import pytest

from tests.proxy.clients import AnthropicCaller, OpenAICaller
from tests.support import model_servers

TOOLS = {"fs_read": {"type": "object", "properties": {"path": {"type": "string"}}}}
NOTE = "The key is under the blue flowerpot."


class Running(NamedTuple):
    origin: str
    form: str

    def running(self):
        return nullcontext()

    def toml(self, _):
        return f'[providers.main]\nkind = "{self.form}"\nbase_url = "{self.origin}/v1"'


@pytest.fixture(scope="module")
def llama():
    with model_servers.llama_server(1024, with_tools=False) as origin:
        yield origin


@pytest.mark.parametrize(
    ("kind", "form"), [(OpenAICaller, "anthropic"), (AnthropicCaller, "openai")]
)
async def test_a_model_whose_template_has_no_tools_calls_them(open_door, llama, kind, form):
    client = kind(await open_door(Running(llama, form)), "main/m", stream=True)
    # The model is too small to follow a description, but it copies what it has seen.
    for path, text in ("a.txt", "Buy milk."), ("todo.txt", "Call the bank on Monday."):
        client.messages.append({"role": "user", "content": f"Read {path}"})
        client.recall("fs_read", {"path": path})
        client.give(text)
        client.messages.append({"role": "assistant", "content": f"It says: {text}"})

    first = await client.say("Read notes.txt", TOOLS, max_tokens=60)
    client.give(NOTE)
    second = await client.ask(TOOLS, max_tokens=60)

    assert first.calls == [("fs_read", {"path": "notes.txt"})]
    assert (NOTE in second.text, second.finish) == (True, "stop")
    assert not second.remit["usage_estimated"]
