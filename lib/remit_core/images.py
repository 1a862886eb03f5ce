"""The images that every provider with sight accepts."""

import re

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Image

LARGEST = 5_000_000  # Bytes.
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG\r\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)",
    re.DOTALL,
)


def media_type(data: bytes) -> str:
    """Empty for anything else. Providers refuse an image that is not what it is said to be."""
    found = _SIGNATURE.match(data)
    return f"image/{found.lastgroup}" if found else ""


def image(data: bytes, name: str = "The image") -> Image:
    if not (kind := media_type(data)):
        raise Invalid(f"{name} is not a PNG, JPEG, GIF or WebP image.")
    if len(data) > LARGEST:
        raise Invalid(f"{name} is over the limit of {LARGEST // 10**6} MB. Scale it down.")
    return Image(media_type=kind, data=data)
