"""Mangles real replies at random. SEED repeats a run, and ROUNDS says how long it is."""

import json
import os
import random
import re
from itertools import pairwise

from remit_core.pb.model_pb2 import Finish
from remit_core.validation import validate
from tests.parser.replies import TOOLS, parse_chunks
from tests.parser.samples import SAMPLES
from tests.parser.soup import FRAGMENTS

# Read on import, since a test runs with its environment scrubbed.
SEED = int(os.environ.get("SEED", random.randrange(2**32)))
ROUNDS = int(os.environ.get("ROUNDS", 100_000))
SCHEMAS = {tool.name: tool.input_schema for tool in TOOLS}


def mangled(chance):
    text = "".join(chance.choices([*SAMPLES.values(), *FRAGMENTS[-40:]], k=chance.randint(1, 3)))
    for _ in range(chance.randint(0, 5)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 3, 20, len(text)])
        patch = chance.choice(["", text[start:end] * 2, *chance.choices(FRAGMENTS, k=2)])
        text = text[:start] + patch + text[end:]
    return text


async def test_no_reply_breaks_the_parser():
    print(f"SEED={SEED}")
    chance, valid = random.Random(SEED), 0
    for _ in range(ROUNDS):
        text = mangled(chance)
        options = {
            "finish": chance.choice(Finish.values()),
            "starts_in_reasoning": chance.random() < 0.2,
            "native": [("read", mangled(chance))] * (chance.random() < 0.2),
            "gate": True,
        }
        reply = await parse_chunks([text], **options)
        cuts = sorted(chance.choices(range(len(text) + 1), k=chance.choice([1, 5, 60])))
        chunks = [text[a:b] for a, b in pairwise([0, *cuts, None])]
        assert await parse_chunks(chunks, **options) == reply, chunks
        for call in reply.calls:
            assert re.fullmatch(r"[\w-]{1,64}", call.name, re.ASCII), text
            if call.error:
                assert json.loads(call.arguments) == {}, text
            else:
                validate(call.arguments, SCHEMAS[call.name])
                valid += 1
    assert valid
