from remit_core.usage import BYTES_PER_TOKEN, IMAGE_TOKENS
from remit_gateway.json_format import Json
from remit_gateway.v1.chat import Chat

FRAMING_TOKENS = 4  # Around each message and tool.


def count_tokens(chat: Chat) -> Json:
    """An estimate from the size alone: no provider is asked, and no tokenizer is at hand."""
    messages, tools = chat.request.messages, chat.setup.tools
    texts, images = [chat.setup.instructions], 0
    for tool in tools:
        texts += tool.name, tool.description, tool.input_schema
    for message in messages:
        texts += message.user, message.reply.text, message.reply.reasoning, message.result.text
        texts += (call.name + call.arguments for call in message.reply.calls)
        images += len(message.images) + len(message.result.images) + bool(message.native.essential)
    tokens = sum(len(text.encode()) for text in texts) // BYTES_PER_TOKEN
    tokens += images * IMAGE_TOKENS + (len(messages) + len(tools)) * FRAMING_TOKENS
    return {"input_tokens": tokens, "remit": {"usage_estimated": True}}
