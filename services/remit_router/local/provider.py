import re
from importlib.util import find_spec
from pathlib import Path

from remit_core.errors import Failed, Rejected
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_router.local.engine import Engine
from remit_router.local.model import LocalModel
from remit_router.local.names import DEFAULT, FALLBACK, PREFERRED
from remit_router.model import Model, Traits


class LocalProvider:
    vendor = "local"

    def __init__(self, name: str) -> None:
        self._name = name
        self._engines: dict[str, Engine] = {}

    def is_local(self, model: str) -> bool:
        return True

    async def credential(self) -> str:
        return ""

    async def models(self) -> list[str]:
        return [DEFAULT]

    async def traits(self, model: str) -> Traits:
        return Traits()

    async def embed(self, model: str, request: EmbedRequest) -> EmbedResponse:
        raise Rejected("The built-in local model makes no embeddings. Name another provider.")

    async def default_model(self) -> str:
        return DEFAULT

    async def open(self, model: str, setup: Setup) -> Model:
        source = _source(model)
        if source not in self._engines:
            self._engines[source] = Engine(source)
        return LocalModel(self._name, self._engines[source], setup)

    async def check(self, model: str) -> str:
        source = _source(model)
        if Path(source).is_absolute():
            return "runs on this machine"
        from remit_router.local import hub

        candidates = [PREFERRED, FALLBACK] if source == DEFAULT else [source]
        for candidate in candidates:
            if hub.cached(candidate):
                return f"runs on this machine, where {candidate} is already downloaded"
        return f"runs on this machine, once {candidates[0]} is downloaded from Hugging Face"

    async def aclose(self) -> None:
        for engine in self._engines.values():
            await engine.aclose()


def _source(model: str) -> str:
    """What to give the worker: the default, a repository, or a folder's absolute path."""
    if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
        raise Failed(
            "The built-in local model is not installed. Set up a provider with `remit init`, or "
            'install Remit with its extra `local`: in its checkout, `pip install ".[local]"`.'
        )
    if model.startswith(("/", "~", ".")):
        folder = Path(model).expanduser().resolve()
        if not (folder / "config.json").is_file():
            raise Failed(
                f"There is no model in {folder}. Name a folder that holds a model's config.json, "
                "its tokenizer and its safetensors weights."
            )
        return str(folder)
    if model != DEFAULT and not re.fullmatch(r"\w+([.-]\w+)*/\w+([.-]\w+)*", model):
        raise Failed(
            f'There is no local model "{model}". Use local/{DEFAULT}, local/ORG/REPO for one on '
            "Hugging Face, or local//PATH for a folder."
        )
    return model
