import asyncio
from hashlib import sha256

from remit_core import contracts, provider_settings
from remit_core.errors import Failed, Rejected
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_router.command.model import CommandModel
from remit_router.command.program import Program
from remit_router.model import Model, Traits


class CommandProvider:
    vendor = ""

    def __init__(
        self, name: str, section: provider_settings.Provider, vault: contracts.Vault
    ) -> None:
        self._program = Program(name, section, vault)
        self._slots = asyncio.Semaphore(self._program.command.at_once)

    def is_local(self, model: str) -> bool:
        """Most such programs are clients of some service."""
        return bool(self._program.section.local)

    async def credential(self) -> str:
        return sha256((await self._program.key()).encode()).hexdigest()[:8]

    async def models(self) -> list[str]:
        return self._program.models

    async def default_model(self) -> str:
        program = self._program
        if not program.models:
            raise Failed(
                f'No model is named. Set model = "{program.name}/MODEL" for the agent, or list '
                f"some in {program.setting('command.models')}."
            )
        return program.models[0]

    async def traits(self, model: str) -> Traits:
        return Traits(takes_tools=False)

    async def open(self, model: str, setup: Setup) -> Model:
        self._program.admit(model)
        return CommandModel(self._program, self._slots, model, setup, await self._program.key())

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse:
        raise Rejected(f"{self._program} runs a program, and makes no embeddings. Name another.")

    async def check(self, model: str) -> str:
        self._program.admit(model)
        await self._program.key()
        return f"is run by {self._program.path()}"

    async def aclose(self) -> None:
        """Each run ends its own processes."""
