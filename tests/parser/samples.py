"""One reply in each dialect, laid out as its model's chat template does.

Each is a call to `read` with the path "007" and the limit 3.
"""

JSON = '{"path": "007", "limit": 3}'
CALL = f'{{"name": "read", "arguments": {JSON}}}'
LLAMA = f'{{"name": "read", "parameters": {JSON}}}'
PYTHON = 'read(path="007", limit=3)'
FUNCTION = (
    "<function=read>\n<parameter=path>\n007\n</parameter>\n<parameter=limit>\n3\n</parameter>\n"
    "</function>"
)
GLM = (
    "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>007</arg_value>\n"
    "<arg_key>limit</arg_key><arg_value>3</arg_value></tool_call>"
)
M3 = "]<]minimax[>["


def invoke(prefix="", string="", other=""):
    return (
        f'<{prefix}invoke name="read">\n'
        f'<{prefix}parameter name="path"{string}>007</{prefix}parameter>\n'
        f'<{prefix}parameter name="limit"{other}>3</{prefix}parameter>\n</{prefix}invoke>'
    )


def dsml(prefix, section):
    call = invoke(prefix, ' string="true"', ' string="false"')
    return f"<{prefix}{section}>\n{call}\n</{prefix}{section}>"


def deepseek(call):
    return (
        f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>{call}<｜tool▁call▁end｜><｜tool▁calls▁end｜>"
    )


SAMPLES = {
    "hermes": f"<tool_call>\n{CALL}\n</tool_call><|im_end|>",
    "function-call": f"<function_call>{CALL}</function_call>",
    "longcat": f"<longcat_tool_call>\n{CALL}\n</longcat_tool_call>",
    "hunyuan": f"<tool_calls>[{CALL}]</tool_calls>",
    "nemotron": f"<TOOLCALL>[{CALL}]</TOOLCALL>",
    "llama": f"<|python_tag|>{LLAMA}<|eom_id|>",
    "mistral-v3": f'[TOOL_CALLS] [{CALL[:-1]}, "id": "a1b2c3d4e"}}]</s>',
    "granite": f"<|tool_call|>[{CALL}]",
    "cohere": '<|START_ACTION|>[\n    {"tool_call_id": "0", "tool_name": "read", "parameters": '
    + f"{JSON}}}\n]<|END_ACTION|>",
    "internlm": f"<|action_start|><|plugin|>\n{LLAMA}<|action_end|>",
    "apertus": f'<|tools_prefix|>[{{"read": {JSON}}}]<|tools_suffix|>',
    "gigachat": f"<|function_call|>{CALL}",
    "ergo": f"<ctrl3>{CALL}<ctrl4>",
    "inkling": f'<|content_invoke_tool_json|>{{"name": "read", "args": {JSON}}}<|end_message|>',
    "llama4": f"<|python_start|>[{PYTHON}]<|python_end|><|eot|>",
    "lfm2": f"<|tool_call_start|>[{PYTHON}]<|tool_call_end|>",
    "olmo": f"<function_calls>{PYTHON}</function_calls>",
    "invoke": f"<function_calls>\n{invoke()}\n</function_calls>",
    "minimax": f"<minimax:tool_call>\n{invoke()}\n</minimax:tool_call>[e~[",
    "minimax-m3": f'{M3}<tool_call>\n{M3}<invoke name="read">{M3}<path>007{M3}</path>'
    f"{M3}<limit>3{M3}</limit>{M3}</invoke>\n{M3}</tool_call>",
    "dots": f"<dots_function_call>\n{invoke()}\n</dots_function_call>",
    "ernie": f"<ernie:tool_call>{invoke()}</ernie:tool_call>",
    "step3": "<｜tool_calls_begin｜>\n<｜tool_call_begin｜>function<｜tool_sep｜>"
    f"{invoke('steptml:')}<｜tool_call_end｜>\n<｜tool_calls_end｜>",
    "deepseek-v3.2": dsml("｜DSML｜", "function_calls"),
    "deepseek-v4": dsml("｜DSML｜", "tool_calls") + "<｜end▁of▁sentence｜>",
    "deepseek-v4.1": dsml("｜DSML｜ ", "calls"),
    "qwen-coder": f"<tool_call>\n{FUNCTION}\n</tool_call>",
    "seed": f"<seed:tool_call>\n{FUNCTION}\n</seed:tool_call><seed:eos>",
    "zaya": f"<zyphra_tool_call>\n{FUNCTION}\n</zyphra_tool_call>",
    "glm": f"{GLM}<|observation|>",
    "k2-horizon": "<ifm|tool_calls>\n"
    + GLM.replace("<", "<ifm|").replace("<ifm|/", "</ifm|")
    + "\n</ifm|tool_calls>",
    "kimi-k3": "<|open|>response<|sep|><|close|>response<|sep|><|open|>tools<|sep|>"
    '<|open|>call tool="read" index="1"<|sep|>'
    '<|open|>argument key="path" type="string"<|sep|>007<|close|>argument<|sep|>'
    '<|open|>argument key="limit" type="number"<|sep|>3<|close|>argument<|sep|>'
    "<|close|>call<|sep|><|close|>tools<|sep|><|close|>message<|sep|><|end_of_msg|>",
    "kimi-k2": "<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0"
    f"<|tool_call_argument_begin|>{JSON}<|tool_call_end|><|tool_calls_section_end|>",
    "deepseek-v3": deepseek(f"function<｜tool▁sep｜>read\n```json\n{JSON}\n```"),
    "deepseek-v3.1": deepseek(f"read<｜tool▁sep｜>{JSON}"),
    "mistral": f"[TOOL_CALLS]read[CALL_ID]a1b2c3d4e[ARGS]{JSON}",
    "llama-function": f"<function=read>{JSON}</function><|eot_id|>",
    "harmony": f"<|channel|>commentary to=functions.read <|constrain|>json<|message|>{JSON}",
    "gemma": '<|tool_call>call:read{limit:3,path:<|"|>007<|"|>}<tool_call|><|tool_response>',
    "function-gemma": "<start_function_call>call:read{limit:3,path:<escape>007<escape>}"
    "<end_function_call><start_function_response>",
    "json": f"{LLAMA}<|eot_id|>",
    "json-array": f"[{CALL}]",
    "python": f"[{PYTHON}]<end_of_turn>",
    "phi": f"functools[{CALL}]<|end|>",
}
