"""The scripted providers, without the rules that only the strictest have."""

from tests.router.servers import AnthropicServer, OpenAIServer


class Lenient:
    @staticmethod
    def check(body):
        pass


class LenientOpenAI(Lenient, OpenAIServer):
    pass


class LenientAnthropic(Lenient, AnthropicServer):
    pass
