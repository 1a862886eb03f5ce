import re

import pytest

from remit_core import settings_file
from remit_core.errors import Invalid
from tests.support.processes import ROOT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sever]", 'Did you mean "server"?'),
        ('[providers.a]\nknid = "openai"', 'providers.a.knid. Did you mean "kind"?'),
        ('[providers.a]\nkind = "opnai"', 'write "openai"'),
        ('[providers.a]\nkind = "openai"\nbase_url = "localhost:1"', "starts with http://"),
        ('[agents.default]\nmodel = "gpt"', "PROVIDER/MODEL"),
        ('[agents.default]\nmodel = "mian/gpt"', 'no provider "mian"'),
        ("[agents.default]\nmax_steps = 0", "agents.default.max_steps"),
        ('[policy]\nallow = "fs_write"', "policy.allow"),
        ('[server]\nhttp = "7420"', "HOST:PORT"),
        ('[bus]\nnats = "nats://a"', "bus.redis is missing"),
        ("a = \nb = 1", "line 1"),
    ],
)
def test_a_mistake_is_named(home, text, message):
    with pytest.raises(Invalid, match=re.escape(message)):
        settings_file.parse(text, home)


def test_a_key_pasted_in_the_wrong_place_is_not_repeated(home):
    with pytest.raises(Invalid) as caught:
        settings_file.parse('[providers.a]\nkind = "openai"\napi_key_env = "sk-private"', home)

    assert "private" not in str(caught.value)


def test_a_file_saved_on_windows_is_read(home):
    home.settings_file.write_bytes(b'\xef\xbb\xbf[policy]\r\nallow = ["fs_write"]\r\n')

    assert settings_file.load(home).policy.allow == ["fs_write"]


def test_the_manuals_settings_are_valid(home):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    examples = [t for p in pages for t in re.findall(r"```toml\n(.*?)```", p.read_text(), re.S)]

    assert [settings_file.parse(example, home) for example in examples]
