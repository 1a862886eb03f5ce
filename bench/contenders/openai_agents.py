from contextlib import asynccontextmanager
from uuid import uuid4

from agents import Agent, OpenAIChatCompletionsModel, Runner, SQLiteSession, function_tool
from openai import AsyncOpenAI


@asynccontextmanager
async def agent(model_url, folder):
    @function_tool
    async def fs_read(path: str) -> str:
        """Read a text file."""
        return (folder / "workspace" / path).read_text()

    async with AsyncOpenAI(base_url=model_url, api_key="none") as client:
        model = OpenAIChatCompletionsModel("scripted", client)
        reader = Agent(name="reader", model=model, tools=[fs_read])

        async def run(task):
            session = SQLiteSession(uuid4().hex, folder / "home/sessions.db")
            result = Runner.run_streamed(reader, task, session=session, max_turns=1000)
            async for _ in result.stream_events():
                pass
            session.close()
            return result.final_output

        yield run
