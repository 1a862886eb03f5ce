"""What the sections of remit.toml are built from."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def url_with(*schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        scheme, _, rest = value.partition("://")
        if scheme not in schemes or not rest:
            raise ValueError(f"expected a URL that starts with {schemes[0]}://")
        return value

    return AfterValidator(check)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"expected {expected}")
        return value

    return AfterValidator(check)


HttpUrl = Annotated[str, url_with("http", "https")]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
