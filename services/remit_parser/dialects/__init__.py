"""The markup that models write. A new dialect is a row here, with a new form if none fits."""

from collections.abc import Sequence
from typing import NamedTuple

from remit_parser.dialects import results
from remit_parser.dialects.elements import TOKEN, Elements
from remit_parser.dialects.form import Call, Form
from remit_parser.dialects.gemma import Gemma
from remit_parser.dialects.glm import Glm
from remit_parser.dialects.harmony import Harmony
from remit_parser.dialects.headed import Headed
from remit_parser.dialects.listed import Listed
from remit_parser.dialects.results import Results
from remit_parser.dialects.tagged import Tagged, invoke
from remit_parser.dialects.values import Padding

Tags = tuple[str, str]


class Dialect(NamedTuple):
    form: Form
    results: Results = results.PLAIN
    # Around all of a reply's calls, and around each. A call is read with or without them.
    section: Tags = ("", "")
    each: Tags = ("", "")
    gap: str = "\n"
    # It has no markup of its own, so it counts only as the whole reply.
    bare: bool = False

    def write(self, calls: Sequence[Call]) -> str:
        blocks = [self._within(self.each, block) for block in self.form.write(calls)]
        return self._within(self.section, self.gap.join(blocks))

    def _within(self, tags: Tags, text: str) -> str:
        return self.gap.join(filter(None, (tags[0], text, tags[1])))


def _tags(name: str) -> Tags:
    return f"<{name}>", f"</{name}>"


def _dsml(section: str, space: str, answers: Results) -> Dialect:
    form = invoke(f"｜DSML｜{space}", ' string="{string}"')
    return Dialect(form, answers, section=_tags(f"｜DSML｜{space}{section}"))


def _deepseek(reads: str, writes: str) -> Dialect:
    form = Headed("<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>", reads=reads, writes=writes)
    section = ("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>")
    return Dialect(form, results.DEEPSEEK, section, gap="")


def _function_tags(wrapper: str, padded: Padding = "always") -> Dialect:
    call, argument = ("<function={name}>", "</function>"), ("<parameter={key}>", "</parameter>")
    form = Tagged(call, argument, outer_closer=f"</{wrapper}>", padded=padded)
    return Dialect(form, each=_tags(wrapper))


_LLAMA_KEYS = ("name", "parameters")
USUAL = "hermes"

# Rows that share an opener are tried in this order, after one whose wrapper the call is in.
DIALECTS = {
    # JSON that names the tool.
    USUAL: Dialect(Listed(*_tags("tool_call"))),
    "function-call": Dialect(Listed(*_tags("function_call"))),
    "longcat": Dialect(Listed(*_tags("longcat_tool_call"))),
    "hunyuan": Dialect(Listed(*_tags("tool_calls"), array=True)),
    "nemotron": Dialect(Listed(*_tags("TOOLCALL"), array=True)),
    "llama": Dialect(Listed("<|python_tag|>", keys=_LLAMA_KEYS)),
    "mistral-v3": Dialect(Listed("[TOOL_CALLS]", array=True), results.MISTRAL),
    "granite": Dialect(Listed("<|tool_call|>", array=True)),
    "cohere": Dialect(
        Listed("<|START_ACTION|>", "<|END_ACTION|>", array=True, keys=("tool_name", "parameters")),
        results.COHERE,
    ),
    "internlm": Dialect(
        Listed(
            "<|action_start|><|plugin|>",
            "<|action_end|>",
            keys=_LLAMA_KEYS,
            also=("<|action_start|> <|plugin|>", "<|action_start|>\n<|plugin|>"),
        )
    ),
    "apertus": Dialect(Listed("<|tools_prefix|>", "<|tools_suffix|>", array=True, keys=("", ""))),
    "gigachat": Dialect(
        Listed("<|function_call|>", also=("<|message_sep|>\n\nfunction call<|role_sep|>",))
    ),
    "ergo": Dialect(Listed("<ctrl3>", "<ctrl4>")),
    "inkling": Dialect(
        Listed("<|content_invoke_tool_json|>", "<|end_message|>", keys=("name", "args"))
    ),
    # Python calls.
    "llama4": Dialect(Listed("<|python_start|>", "<|python_end|>", array=True, python=True)),
    "lfm2": Dialect(Listed("<|tool_call_start|>", "<|tool_call_end|>", array=True, python=True)),
    "olmo": Dialect(Listed(*_tags("function_calls"), python=True)),
    # One tag for each argument.
    "invoke": Dialect(
        invoke(outer_closer="</function_calls>", padded="if both"),
        results.XML,
        section=_tags("function_calls"),
    ),
    "minimax": Dialect(
        invoke(outer_closer="</minimax:tool_call>"), results.MINIMAX, _tags("minimax:tool_call")
    ),
    "minimax-m3": Dialect(
        Elements(), results.MINIMAX, section=(f"{TOKEN}<tool_call>", f"{TOKEN}</tool_call>")
    ),
    "dots": Dialect(invoke(padded="if both"), section=_tags("dots_function_call")),
    "ernie": Dialect(invoke(padded="if both"), section=_tags("ernie:tool_call")),
    "step3": Dialect(
        invoke("steptml:"),
        section=("<｜tool_calls_begin｜>", "<｜tool_calls_end｜>"),
        each=("<｜tool_call_begin｜>function<｜tool_sep｜>", "<｜tool_call_end｜>"),
        gap="",
    ),
    "deepseek-v3.2": _dsml("function_calls", "", results.DSML),
    "deepseek-v4": _dsml("tool_calls", "", results.DEEPSEEK_V4),
    "deepseek-v4.1": _dsml("calls", " ", results.DEEPSEEK_V4),
    "qwen-coder": _function_tags("tool_call"),
    "seed": _function_tags("seed:tool_call", "if both"),
    "zaya": _function_tags("zyphra_tool_call"),
    "glm": Dialect(Glm()),
    "k2-horizon": Dialect(Glm("ifm|"), section=_tags("ifm|tool_calls")),
    "kimi-k3": Dialect(
        Tagged(
            ('<|open|>call tool="{name}" index="{index}"<|sep|>', "<|close|>call<|sep|>"),
            ('<|open|>argument key="{key}" type="{type}"<|sep|>', "<|close|>argument<|sep|>"),
            escapes_keys=True,
        ),
        results.KIMI_K3,
        section=("<|open|>tools<|sep|>", "<|close|>tools<|sep|>"),
        gap="",
    ),
    # The name, then the arguments.
    "kimi-k2": Dialect(
        Headed(
            "<|tool_call_begin|>",
            "<|tool_call_end|>",
            reads=r"(?:functions\.)?([^<\s]+?)(?::\d+)?\s*(?:<\|tool_call_argument_begin\|>)?",
            writes="functions.{name}:{number}<|tool_call_argument_begin|>{arguments}",
        ),
        results.KIMI_K2,
        section=("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
        gap="",
    ),
    "deepseek-v3": _deepseek(
        r"function<｜tool▁sep｜>([^<\n]+)",
        "function<｜tool▁sep｜>{name}\n```json\n{arguments}\n```",
    ),
    "deepseek-v3.1": _deepseek(r"([^<\n]+)<｜tool▁sep｜>", "{name}<｜tool▁sep｜>{arguments}"),
    "mistral": Dialect(
        Headed(
            "[TOOL_CALLS]",
            "",
            reads=r"([^\[\s]+)\s*(?:\[CALL_ID\]\w*)?(?:\[ARGS\])?",
            writes="{name}[ARGS]{arguments}",
        ),
        results.MISTRAL,
        gap="",
    ),
    "llama-function": Dialect(
        Headed("<function=", "</function>", reads=r"([^<>\s]+)>", writes="{name}>{arguments}")
    ),
    "harmony": Dialect(Harmony(), results.HARMONY, gap=""),
    "gemma": Dialect(Gemma("<|tool_call>", "<tool_call|>", '<|"|>'), results.GEMMA, gap=""),
    "function-gemma": Dialect(
        Gemma("<start_function_call>", "<end_function_call>", "<escape>"),
        results.FUNCTION_GEMMA,
        gap="",
    ),
    # The whole reply.
    "json": Dialect(Listed("", keys=_LLAMA_KEYS), gap="; ", bare=True),
    "json-array": Dialect(Listed("", array=True), bare=True),
    "python": Dialect(Listed("", array=True, python=True), bare=True),
    "phi": Dialect(Listed("functools", array=True), bare=True),
}
