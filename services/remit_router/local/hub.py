"""Models' files, from the Hugging Face Hub's cache or from the Hub. For the worker only."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils.tqdm import tqdm

_SUFFIXES = (".json", ".jinja", ".safetensors")


def cached(repository: str) -> Path | None:
    """Never uses the network."""
    try:
        folder = huggingface_hub.snapshot_download(
            repository, local_files_only=True, allow_patterns="config.json"
        )
    except LocalEntryNotFoundError:
        return None
    whole = any(Path(folder).glob("*.safetensors")) and Path(folder, "config.json").exists()
    return Path(folder) if whole else None


def download(repository: str, report: Callable[[int, int], None]) -> Path:
    sizes = {
        file.path: file.size
        for file in huggingface_hub.list_repo_tree(repository)
        if isinstance(file, RepoFile) and file.path.endswith(_SUFFIXES)
    }
    if "config.json" not in sizes or not any(name.endswith(".safetensors") for name in sizes):
        raise ValueError("it has no config.json with safetensors weights")
    total, finished, reported = sum(sizes.values()), 0, 0.0

    class Progress(tqdm):
        def __init__(self, *, initial: int = 0, **_: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self.done = initial

        def update(self, n: float | None = 1) -> None:
            nonlocal reported
            self.done += int(n or 0)
            if time.monotonic() - reported > 0.25 and finished + self.done < total:
                reported = time.monotonic()
                report(finished + self.done, total)

    # The configuration comes last, so that `cached` never takes half a download for a model.
    for name in sorted(sizes, key=lambda name: name == "config.json"):
        file = huggingface_hub.hf_hub_download(repository, name, tqdm_class=Progress)
        finished += sizes[name]
    report(total, total)
    return Path(file).parent
