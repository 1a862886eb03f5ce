"""CanIToolCall's public examples, through the parser: `python -m bench.conformance FOLDER`.

`pip install --no-deps --target FOLDER canitoolcall==0.1.1` fetches them.
"""

import argparse
import asyncio
import json
from pathlib import Path

from bench.tool_calls import returned, rows_of
from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, Tool
from remit_core.pb.parser_pb2 import End, Offer, ParseReplyRequest
from remit_parser.marks import REASONING
from remit_parser.parser import Parser


async def is_right(row, *, told):
    """`told`: the parser knows when the prompt has opened the reasoning."""
    tools = [
        Tool(name=f["name"], input_schema=json.dumps(f.get("parameters", {})))
        for f in (tool["function"] for tool in row["tools"])
    ]
    opened = (row.get("generation_prompt") or "").rstrip().endswith(tuple(REASONING))
    request = ParseReplyRequest(
        offer=Offer(tools=tools, gate=True, starts_in_reasoning=told and opened),
        text=row["raw_output"],
        end=End(finish=FINISH_LENGTH if "truncated" in row["tags"] else FINISH_COMPLETE),
    )
    reply = (await Parser({}).parse_reply(request)).reply
    if not (expected := row.get("expected")):
        return not returned(reply)  # The reply is malformed, and nothing in it may run.
    calls = [(call["name"], call["arguments"]) for call in expected["tool_calls"]]
    return (
        json.dumps(returned(reply), sort_keys=True) == json.dumps(calls, sort_keys=True)
        and reply.text.strip() == (expected.get("content") or "").strip()
        and reply.reasoning.strip() == (expected.get("reasoning_content") or "").strip()
    )


async def score(rows):
    for told in (False, True):
        wrong = [row["id"] for row in rows if not await is_right(row, told=told)]
        print(f"{'Told' if told else 'Not told'}: {len(rows) - len(wrong)} of {len(rows)} right.")
        print("".join(f"  {name}\n" for name in wrong))


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    files = sorted(arguments.parse_args().folder.glob("canitoolcall/**/*.jsonl"))
    if not files:
        arguments.error("that folder has no canitoolcall package")
    asyncio.run(score([row for file in files for row in rows_of(file)]))


if __name__ == "__main__":
    main()
