"""A to-do list that outlives the program. Give it HOST:PORT to attach to that server instead."""

import asyncio
import sys

from pydantic import BaseModel

from remit import Event, Module, Remit, Speech, TurnStart, tool


class Board(BaseModel):
    tasks: list[str] = []
    turns: int = 0


class Todo(Module):
    state = Board()
    kinds = ("turn.ended",)

    @tool
    async def add_task(self, task: str) -> None:
        """Put a task on the list."""
        self.state.tasks.append(task)

    async def context(self, turn: TurnStart) -> str:
        return f"Open tasks: {', '.join(self.state.tasks) or 'none'}"

    async def on_event(self, event: Event) -> None:
        self.state.turns += event.status == "done"

    async def on_speech(self, speech: Speech) -> None:
        print(f"{speech.agent}: {speech.text}")


async def main():
    todo, address = Todo(), sys.argv[1] if sys.argv[1:] else None
    async with Remit(address=address, modules=[todo], approve=lambda a: a.tool == "add_task"):
        await todo.remit.run("Remind me to water the ferns.")
    print(todo.state)


asyncio.run(main())
