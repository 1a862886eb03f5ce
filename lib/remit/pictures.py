from pathlib import Path

from remit_core import images
from remit_core.errors import Invalid
from remit_core.home import expanded


class Image:
    """A PNG, JPEG, GIF or WebP of at most 5 MB, from a file or from its bytes."""

    def __init__(self, source: Path | str | bytes) -> None:
        if isinstance(source, bytes):
            self.message = images.image(source)
            return
        try:
            with expanded(source).open("rb") as file:
                self.message = images.image(file.read(images.LARGEST + 1), str(source))
        except OSError as error:
            raise Invalid(f"Cannot read {source}: {error.strerror}.") from None
