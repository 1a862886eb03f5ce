"""Real models' raw replies, through the parser: `python -m bench.tool_calls DATA_FOLDER`.

The folder holds toolcalls/bfcl_outputs.jsonl, and may hold toolcalls/smollm2.jsonl.
"""

import argparse
import ast
import asyncio
import json
import re
import zlib
from collections import Counter
from pathlib import Path

from bench.leaderboard import is_right
from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, Tool
from remit_core.pb.parser_pb2 import End, Offer, ParseReplyRequest
from remit_core.tool_names import plain
from remit_parser.parser import Parser

LEAST_KEPT, LEAST_FEWER_WRONG = 0.99, 0.16


async def parse(text, definitions, *, gate, finish=FINISH_COMPLETE):
    tools = [Tool(name=d["name"], input_schema=json.dumps(d["parameters"])) for d in definitions]
    aliases = {plain(tool.name): tool.name for tool in tools if plain(tool.name) != tool.name}
    offer = Offer(tools=tools, aliases=aliases, gate=gate)
    request = ParseReplyRequest(offer=offer, text=text, end=End(finish=finish))
    return (await Parser({}).parse_reply(request)).reply


def returned(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.calls if not call.error]


def is_held_out(row):
    """The parser was developed on the other half."""
    return zlib.crc32(row["id"].encode()) % 2 == 1


def is_prose(row):
    """Judged without the parser: it neither begins as code does nor has a call's tag."""
    return (
        not re.match(r"\s*(?:[\[{`]|[\w.\\-]+\()", row["text"]) and "<tool_call>" not in row["text"]
    )


def strict_reading(text):
    """The calls of a reply that is plainly valid, so that every decoder reads the same."""
    try:
        tagged = re.findall(r"<tool_call>(.*?)</tool_call>", text, re.DOTALL)
        if tagged or text.startswith(("{", "[{")):
            values = list(map(json.loads, tagged or [text]))
            calls = values[0] if isinstance(values[0], list) else values
            return [(c["name"], c.get("arguments", c.get("parameters"))) for c in calls]
        return [
            (ast.unparse(call.func), {k.arg: ast.literal_eval(k.value) for k in call.keywords})
            for call in ast.parse(text.strip(), mode="eval").body.elts
        ]
    except (ValueError, SyntaxError, AttributeError, KeyError, TypeError):
        return None


def check_the_judge(rows):
    readings = [(row, strict_reading(row["text"])) for row in rows if row["bfcl_parsed"]]
    verdicts = [is_right(calls, row) == row["bfcl_correct"] for row, calls in readings if calls]
    print(f"The judge agrees with the leaderboard on {sum(verdicts)} of {len(verdicts)} rows.\n")


async def verdict(row, *, gate):
    calls = returned(await parse(row["text"], row["tools"], gate=gate))
    if row["bfcl_parsed"] and calls and repr(calls) == repr(strict_reading(row["text"])):
        return row["bfcl_correct"]  # The same calls, so no difference between judges can count.
    return is_right(calls, row)


async def score(label, rows, *, gate):
    """Whether both targets are met."""
    theirs = [row["bfcl_correct"] for row in rows]
    ours = [await verdict(row, gate=gate) for row in rows]
    kept = sum(a and b for a, b in zip(theirs, ours, strict=True))
    share, fewer = kept / sum(theirs), 1 - ours.count(False) / theirs.count(False)
    print(
        f"{label:<10} gate {'on ' if gate else 'off'} {len(rows):>5} rows. "
        f"Still right: {kept} of {sum(theirs)} ({share:.1%}). "
        f"Wrong: {ours.count(False)} against {theirs.count(False)} ({fewer:.1%} fewer)."
    )
    return share >= LEAST_KEPT and fewer >= LEAST_FEWER_WRONG


async def leaderboard(rows):
    check_the_judge(rows)
    judged = [r for r in rows if r["sample"] == "random" and r["bfcl_correct"] is not None]
    met = await score("all", judged, gate=True)
    await score("all", judged, gate=False)
    for gate in (True, False):
        await score("held out", list(filter(is_held_out, judged)), gate=gate)

    print()
    for label, extra in [
        ("with no verdict", [r for r in rows if r["bfcl_correct"] is None]),
        ("that their decoders failed on", [r for r in rows if r["sample"] == "decoder_failed"]),
    ]:
        right = [await verdict(row, gate=True) for row in extra]
        print(f"Right, of the {len(extra)} rows {label}: {sum(right)}.")

    prose, changed = list(filter(is_prose, rows)), 0
    for row in prose:
        reply = await parse(row["text"], row["tools"], gate=False)
        changed += bool(reply.calls) or reply.text != row["text"].removesuffix("<end_of_turn>")
    print(f"Of {len(prose)} replies in prose, {changed} gave a call or were changed.")
    return met and not changed


async def small_model(rows):
    counts = Counter()
    for row in rows:
        finish = FINISH_LENGTH if row["finish_reason"] == "length" else FINISH_COMPLETE
        tools = [tool["function"] for tool in row["tools"]]
        reply = await parse(row["output"], tools, gate=True, finish=finish)
        kinds = {
            "valid calls": returned(reply),
            "an error for the model": reply.calls,
            "invented results": reply.invented_results,
            "text": True,
        }
        counts[next(kind for kind, found in kinds.items() if found)] += 1
    print("SmolLM2:", ", ".join(f"{count} gave {kind}" for kind, count in counts.most_common()))


def rows_of(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    folder = arguments.parse_args().folder / "toolcalls"
    if not (outputs := folder / "bfcl_outputs.jsonl").is_file():
        arguments.error(f"there is no {outputs}")
    met = asyncio.run(leaderboard(rows_of(outputs)))
    if (small := folder / "smollm2.jsonl").is_file():
        asyncio.run(small_model(rows_of(small)))
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
