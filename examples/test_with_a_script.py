"""A test of your own tool, with no model and no network. Run it with pytest and pytest-asyncio."""

import pytest

from remit import Remit, tool
from remit.testing import ScriptedModel, calls, says


@tool(read_only=True)
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@pytest.mark.asyncio
async def test_the_model_is_told_the_sum():
    model = ScriptedModel([calls("add", a=2, b=3), says("It is 5.")])
    async with Remit(model=model, tools=[add]) as remit:
        result = await remit.run("What is 2 + 3?")
    assert result.text == "It is 5."
    assert model.requests[-1].tool_results == ["5"]
