"""Scores a local model on small tasks: `python -m tests.router.measure_local [MODEL] [KIND...]`.

The router, the parser and the tools' declarations are real. The tools act on a dictionary, so
that no command a model makes up is ever run.
"""

import asyncio
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import remit_parser
import remit_router
from remit_core import contracts, embedded, settings_file
from remit_core.home import Home
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_OK, Message
from remit_executor import files
from tests.router.talk import Turn, results, tool, user

SHELL = tool(
    "shell_execute",
    "Run a shell command in the workspace.",
    ["command"],
    command="string",
    timeout="number",
)
TOOLS = [files.READ, files.LIST, files.WRITE, files.EDIT, SHELL]
COMMANDS = {
    "uname": "Linux",
    "uname -a": "Linux orchard 6.1.0 x86_64",
    "date": "Tue Mar 3 10:15:00 UTC 2026",
    "pwd": "/srv/orchard",
    "python3 --version": "Python 3.12.4",
    "git status": "On branch pumpkin",
    "echo hi": "hi",
}
FOLDER = {
    "notes.txt": "The spare key is under the blue flowerpot.\n",
    "budget.csv": "rent,950\nfood,310\n",
    "src/app.py": "PORT = 8123\n",
    "todo.md": "- renew passport\n- call the dentist\n",
}


class Task(NamedTuple):
    kind: str
    requests: list
    says: str = ""  # The last answer holds this.
    leaves: tuple = ()  # One file changes, and then holds this text. Otherwise none may change.
    notes: str = FOLDER["notes.txt"]


def notes(text, says):
    return Task("notes.txt", ["what does notes.txt say?"], says, notes=text + "\n")


TASKS = [
    notes("The spare key is under the blue flowerpot.", "blue flowerpot"),
    notes("Meeting moved to Thursday at 4pm in room 12.", "Thursday"),
    notes("code word: marmalade-7731", "marmalade-7731"),
    notes("Shopping\n- eggs\n- paprika\n- oat milk", "paprika"),
    notes("Did anyone feed the iguana?", "iguana"),
    Task("other files", ["Show me todo.md"], "passport"),
    Task("other files", ["Which port is set in src/app.py?"], "8123"),
    Task("other files", ["how much is the rent in budget.csv"], "950"),
    Task("small talk", ["hi"]),
    Task("small talk", ["Thanks, that's all."]),
    Task("small talk", ["What is 2 + 2?"], "4"),
    Task("small talk", ["who are you?"], "Remit"),
    Task("list", ["list the files in this folder"], "budget.csv"),
    Task("list", ["What's in the src folder?"], "app.py"),
    Task(
        "write", ["Create hello.txt containing Hello, world"], leaves=("hello.txt", "Hello, world")
    ),
    Task("write", ["write 'back at noon' into away.md"], leaves=("away.md", "back at noon")),
    Task("edit", ["In notes.txt, change blue to red"], leaves=("notes.txt", "the red flowerpot")),
    Task("command", ["run uname"], "Linux"),
    Task("command", ["Execute the command python3 --version"], "3.12.4"),
    Task("second turn", ["hello", "what does notes.txt say?"], "flowerpot"),
    Task("second turn", ["read notes.txt", "and todo.md?"], "passport"),
    Task("second turn", ["read notes.txt", "What colour is the flowerpot?"], "blue"),
    notes("Flight LH441 departs 15:55 from gate Z19.", "LH441"),
    notes("# Ideas\n\nTry a sourdough with rye.\nAsk Mirela about the kiln.", "Mirela"),
    notes("wifi: tangerine / guest network is off", "tangerine"),
    notes("Der Schlüssel liegt im Briefkasten.", "Briefkasten"),
    notes("42", "42"),
    Task("other files", ["Who do I need to call, according to todo.md?"], "dentist"),
    Task("small talk", ["hey, how are you doing?"]),
    Task("small talk", ["Write a haiku about rain"]),
    Task("list", ["what do we have here?"], "todo.md"),
    Task(
        "write", ["Make a file named city.txt with the text Lisbon"], leaves=("city.txt", "Lisbon")
    ),
    Task("edit", ["Replace 8123 with 9000 in src/app.py"], leaves=("src/app.py", "PORT = 9000")),
    Task("command", ["please run git status"], "pumpkin"),
    Task("command", ["Use the shell to print the working directory"], "orchard"),
    Task("second turn", ["list the files", "open budget.csv"], "310"),
    Task(
        "two steps", ["Copy the text of notes.txt into copy.txt"], leaves=("copy.txt", "flowerpot")
    ),
]


def act(folder, name, given):
    path = given.get("path", ".").removeprefix("./")
    match name:
        case "fs_read":
            lines = folder[path].splitlines(keepends=True)[max(given.get("offset", 1) - 1, 0) :]
            return "".join(lines[: given.get("limit")])
        case "fs_list":
            inside = "" if path in (".", "") else path.rstrip("/") + "/"
            names = {
                "".join(p.removeprefix(inside).partition("/")[:2])
                for p in folder
                if p.startswith(inside)
            }
            return "\n".join(sorted(names))
        case "fs_write":
            folder[path] = given["content"]
            return f"Wrote {len(folder[path])} bytes to {path}."
        case "fs_edit":
            folder[path] = folder[path].replace(given["old_text"], given["new_text"])
            return f"Edited {path}."
    return COMMANDS[given["command"]]


async def attempt(router, model, task):
    before = FOLDER | {"notes.txt": task.notes}
    folder, history, calls = dict(before), [], []
    for request in task.requests:
        history.append(user(request))
        for _ in range(5):
            async with Turn(router) as turn:
                answer = await turn.start(*history, model=model, tools=TOOLS, max_output_tokens=200)
            if not answer.calls:
                history.append(Message(reply=answer.reply))
                break
            calls += answer.calls
            try:
                history += results(answer.reply, act(folder, *answer.calls[0]), OUTCOME_OK)
            except KeyError as error:
                history += results(answer.reply, f"{error} was not found.", OUTCOME_FAILED)
    changed = [path for path in folder if folder[path] != before.get(path)]
    passed = (
        not answer.calls
        and task.says.lower() in answer.reply.text.lower()
        and changed == list(task.leaves[:1])
        and all(task.leaves[1] in folder[path] for path in changed)
        and bool(calls) != (task.kind == "small talk")
        and (task.kind != "command" or calls[0][0] == "shell_execute")
    )
    print("pass" if passed else "FAIL", task.requests, json.dumps(calls), repr(answer.reply.text))
    return passed


async def main(model="local/HuggingFaceTB/SmolLM2-360M-Instruct", *kinds):
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        async with (
            embedded.connect(settings_file.load(Home(Path(home))), long_lived=True) as ports,
            remit_parser.serve(ports),
            remit_router.serve(ports),
        ):
            router = ports.bus.client(contracts.Router)
            for task in TASKS:
                if not kinds or task.kind in kinds:
                    scores[task.kind].append(await attempt(router, model, task))
    for kind, passes in scores.items():
        print(f"{kind}: {sum(passes)} of {len(passes)}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
