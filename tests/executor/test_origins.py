import json

from remit_executor.mcp_servers import config


def test_each_key_gives_an_origin_that_no_other_can_pass_for(home):
    keys = ["notes", "My Server", "a__b", "a_b", "a_", "笔记"]
    home.mcp_file.write_text(json.dumps({"mcpServers": {key: {} for key in keys}}))

    notes, spaced, doubled, plain, trailing, foreign = config.read(home.mcp_file)

    assert (notes, spaced, plain, trailing) == ("notes", "My_Server", "a_b", "a")
    assert doubled.startswith("a_b-")
    assert foreign.startswith("server-")
