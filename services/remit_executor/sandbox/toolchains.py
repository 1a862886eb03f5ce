"""Where compilers and interpreters live, outside the system's folders."""

import os
import sys
from pathlib import Path

# A command has a HOME of its own, so these variables tell each tool where it really lives.
_HOMES = {
    "ASDF_DATA_DIR": ".asdf",
    "CARGO_HOME": ".cargo",
    "GOMODCACHE": "go/pkg/mod",
    "MISE_DATA_DIR": ".local/share/mise",
    "PIPX_HOME": ".local/share/pipx",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "UV_TOOL_DIR": ".local/share/uv/tools",
    "VOLTA_HOME": ".volta",
}
_PREFIXES = ("CONDA_PREFIX", "GOROOT", "JAVA_HOME", "VIRTUAL_ENV")
# What programs in a `bin` folder need from beside it. The rest may be somebody's project.
PARTS = ("bin", "Cellar", "include", "lib", "lib64", "libexec", "opt", "pyvenv.cfg")


def variables() -> dict[str, str]:
    usual = {name: Path.home() / folder for name, folder in _HOMES.items()}
    found = {name: str(folder) for name, folder in usual.items() if os.access(folder, os.F_OK)}
    return found | {name: os.environ[name] for name in (*_HOMES, *_PREFIXES) if name in os.environ}


def folders() -> list[Path]:
    on_path = [Path(entry) for entry in os.get_exec_path()]
    prefixes = [entry.parent for entry in on_path if entry.name == "bin"]
    beside = [prefix / part for prefix in prefixes if prefix != Path.home() for part in PARTS]
    found = [*on_path, *beside, *map(Path, variables().values()), Path(sys.base_prefix)]
    usable = (path for path in found if path.is_absolute() and os.access(path, os.R_OK))
    return [Path(os.path.normpath(path)) for path in dict.fromkeys(usable)]
