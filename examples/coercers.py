"""A coercer that turns a note's title into the id that an earlier call returned.

Put this file's folder on PYTHONPATH, and name the function in remit.toml:

    [parser.coercers]
    note_delete = "coercers:title_to_id"
"""

import json


def title_to_id(arguments, earlier):
    """The tool takes {"id": 7}, and small models write {"id": "Shopping"}."""
    ids = {
        json.loads(call.result)["id"]
        for call in earlier
        if call.tool == "note_create" and call.ok and call.arguments["title"] == arguments["id"]
    }
    # With two notes of that title, it is for the model to say which.
    return arguments | {"id": ids.pop()} if len(ids) == 1 else arguments
