import base64

from mcp import types

from remit_core import images
from remit_executor.mcp_servers import translate

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


async def test_a_file_is_an_image_by_its_content(tools, workspace):
    (workspace / "shot.jpg").write_bytes(PNG)
    (workspace / "words.gif").write_text("GIF89a is a format.")
    (workspace / "huge.png").write_bytes(PNG.ljust(images.LARGEST + 1))
    [image] = (await tools.invoke("fs_read", path="shot.jpg")).images
    assert (image.media_type, image.data) == ("image/png", PNG)
    assert await tools.ok("fs_read", path="words.gif") == "GIF89a is a format."
    assert "huge.png is over the limit of 5 MB" in await tools.failure("fs_read", path="huge.png")


def test_an_mcp_results_images_are_passed_on_or_named():
    good = base64.b64encode(PNG).decode()
    blob = types.BlobResourceContents(uri="file:///a.png", mime_type="image/png", blob=good)
    sent = ["é", "c3Zn", *[good] * translate.MOST_IMAGES]
    parts = [types.ImageContent(data=data, mime_type="image/jpeg") for data in sent]
    result = types.CallToolResult(content=[types.EmbeddedResource(resource=blob), *parts])
    text, shown = translate.shown(result)
    first, broken, unknown, second, *_, extra = text.splitlines()
    assert shown == [images.image(PNG)] * translate.MOST_IMAGES
    assert (first, second) == ("[Image 1]", "[Image 2]")
    assert "base64" in broken and "not a PNG" in unknown and "may hold 10" in extra
