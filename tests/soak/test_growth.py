import pytest

from tests.faults.conftest import forks, model, rig_of  # noqa: F401
from tests.faults.test_growth import (
    test_an_image_is_stored_once_for_all_steps_and_branches,  # noqa: F401
)


@pytest.fixture
def steps():
    return 500
