from contextlib import asynccontextmanager
from uuid import uuid4

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


@asynccontextmanager
async def agent(model_url, folder):
    async def fs_read(path: str) -> str:
        """Read a text file."""
        return (folder / "workspace" / path).read_text()

    model = ChatOpenAI(model="scripted", base_url=model_url, api_key="none", streaming=True)
    async with AsyncSqliteSaver.from_conn_string(str(folder / "home/graph.db")) as saver:
        graph = create_agent(model, [fs_read], checkpointer=saver)

        async def run(task):
            config = {"configurable": {"thread_id": uuid4().hex}, "recursion_limit": 2000}
            state = await graph.ainvoke({"messages": [("user", task)]}, config, durability="sync")
            return state["messages"][-1].content

        yield run
