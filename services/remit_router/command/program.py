"""The program that a provider's settings name, and what it is started with."""

import os
import re
import shutil
from pathlib import Path

from remit_core import contracts, provider_settings
from remit_core.command_settings import MODEL_NAME
from remit_core.errors import Failed
from remit_router.keys import Source

DEFAULT = "default"
# HOME is where a program keeps its login.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR")
_PLACEHOLDER = re.compile(r"\{(model|system_file)\}")


class Program:
    def __init__(
        self, name: str, section: provider_settings.Provider, vault: contracts.Vault
    ) -> None:
        assert section.command
        self.name = name
        self.section = section
        self.command = section.command
        self._vault = vault

    def __str__(self) -> str:
        return f'Provider "{self.name}"'

    def setting(self, key: str) -> str:
        return f"providers.{self.name}.{key} in remit.toml"

    def takes(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in argument for argument in self.command.run)

    @property
    def models(self) -> list[str]:
        return self.command.models or ([] if self.takes("model") else [DEFAULT])

    def admit(self, model: str) -> None:
        if self.models and model not in self.models:
            raise Failed(f'{self} has no model "{model[:200]}". It has {", ".join(self.models)}.')
        if not re.fullmatch(MODEL_NAME, model):
            raise Failed(
                f'{self} has no model "{model[:200]}". A name starts with a letter or a digit, '
                'and has no space and no "..".'
            )

    def path(self) -> str:
        program = os.path.expanduser(self.command.run[0])  # noqa: PTH111 (it keeps a leading ./)
        found = shutil.which(program, path=self.command.env.get("PATH"))
        # A relative path would find a file of the workspace, which a model may have written.
        if not found or not Path(found).is_absolute():
            raise Failed(
                f"{self} cannot find the program {program}. Install it, or give its full path in "
                f"{self.setting('command.run')}."
            )
        return found

    def arguments(self, **values: str) -> list[str]:
        filled = (_PLACEHOLDER.sub(lambda m: values[m[1]], text) for text in self.command.run[1:])
        return [self.path(), *filled]

    def environment(self, key: str) -> dict[str, str]:
        names = (*_INHERITED, *self.command.inherit)
        kept = {name: os.environ[name] for name in names if name in os.environ}
        variable = self.command.key_variable or self.section.api_key_env
        return kept | {"NO_COLOR": "1"} | self.command.env | ({variable: key} if variable else {})

    async def key(self) -> str:
        variable, secret = self.section.api_key_env, self.section.api_key_secret
        if variable and variable.startswith("REMIT_"):
            raise Failed(f"{variable} is not passed on. Change {self.setting('api_key_env')}.")
        if secret and not self.command.key_variable:
            raise Failed(
                f"Say where the program wants its key: set {self.setting('command.key_variable')}."
            )
        source = Source("key", variable or "", secret or "")
        return await source.value(self._vault, self, needed=bool(variable or secret))
