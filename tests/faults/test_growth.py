import random
from collections import deque

import pytest

from remit_core import images
from tests.faults.owner import Owner
from tests.faults.rig import NATS, SQLITE
from tests.support.model import calls, says

PICTURE = b"\x89PNG\r\n" + random.Random(0).randbytes(2_000_000)


@pytest.fixture
def steps():
    """Each sends the model the image again, so the full 500 are left to the soak."""
    return 20


@pytest.mark.parametrize("shape", [SQLITE, NATS], ids=lambda shape: shape.name)
async def test_an_image_is_stored_once_for_all_steps_and_branches(rig_of, shape, steps):
    rig = await (await rig_of(shape)).start()
    owner = Owner(rig)
    (rig.workspace / "notes.txt").write_text("Ten bytes\n" * 100)
    await owner.run(owner.script(says("Seen.")), agent="tireless", images=[images.image(PICTURE)])
    script = owner.script(*[calls("fs_read", path="notes.txt")] * steps, says("Done."))
    script.requests = deque(maxlen=1)

    assert (await owner.run(script)).text == "Done."
    await owner.change_branch(fork_at=0)

    # Less the messages in passing between services, which NATS keeps for two minutes.
    files = (f for f in rig.folder.rglob("*") if f.is_file() and "PARCELS" not in str(f))
    stored = sum(file.stat().st_size for file in files)
    print(f"\n{shape.name}: {stored:,} bytes after {steps} steps")
    assert len(PICTURE) < stored < len(PICTURE) + 1_200_000 + 3000 * steps
