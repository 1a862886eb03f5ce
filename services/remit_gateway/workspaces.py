from pathlib import Path

from remit_core.errors import Invalid
from remit_core.settings import Settings


def workspace_or_default(given: str, settings: Settings) -> str:
    if given and not Path(given).is_absolute():
        raise Invalid("Give the workspace as an absolute path.")
    return given or str(settings.workspace or Path.cwd())
