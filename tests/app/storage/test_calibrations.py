import numpy as np
import pytest

from calibration import Calibration, CameraGeometry, load_calibration
from duotrack.model.errors import UserError
from duotrack.storage.user.calibrations import path_for, save_named, saved_calibrations

RIG = Calibration(np.eye(3), CameraGeometry(64, 48), CameraGeometry(64, 48))


def test_calibrations_are_kept_by_name():
    assert saved_calibrations() == {}
    for name in ("Gate 10 m", "gate 2.5 m", " GATE 10 m "):
        named, path = save_named(RIG, name)
    assert list(saved_calibrations()) == ["gate 2.5 m", "Gate 10 m"]
    assert load_calibration(path) == named


@pytest.mark.parametrize("name", ["", "a/b", "what?", "NUL", ".hidden", "x" * 61])
def test_names_that_no_file_can_have_are_refused(name):
    with pytest.raises(UserError):
        path_for(name)
