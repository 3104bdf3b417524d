import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from app.capture.inputs import open_input
from app.errors import UserError
from app.storage import segments
from app.storage.recorder import Recorder
from calibration import Calibration, CameraGeometry
from tests.support.synthetic import SIZE, fake_rig, wait_for


def test_replay_gives_the_pairs_seen_live(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_S", 0.7)
    calibration = Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE))
    (rig, _), seen = fake_rig((30, 8.7)), []
    rig.subscribe(seen.append)
    with rig:
        wait_for(lambda: len(seen) > 20)
        recorder = Recorder(rig, tmp_path / "测试 é")
        recorder.start()
        wait_for(lambda: recorder.pairs > 30)
        recorder.set_calibration(calibration)
        wait_for(lambda: recorder.pairs > 60)
        recorder.stop()
        with pytest.raises(UserError, match="never overwrites"):
            Recorder(rig, recorder.folder).start()
    assert len(list(recorder.folder.glob("thermal-*.mkv"))) > 1
    with open_input([str(recorder.folder)]) as clip:
        assert len(clip) == recorder.pairs
        assert (clip.calibration_at(0), clip.calibration_at(len(clip) - 1)) == (None, calibration)
        for index in np.random.default_rng(0).permutation(len(clip)).tolist():
            replayed, live = clip.pair(index), seen[index]
            assert [bool(frame) for frame in replayed.frames] == [bool(frame) for frame in live.frames]
            assert replayed.clock == pytest.approx(live.clock, abs=0.001)
            if live.frames[0]:
                assert np.abs(replayed.images[0].astype(int) - live.images[0]).mean() < 4
            if live.frames[1]:
                assert np.array_equal(replayed.images[1], live.images[1])
                assert replayed.frames[1].kelvin_per_count == 0.01


def test_a_killed_recording_loses_under_a_second(tmp_path, pytestconfig):
    script = """
import pathlib, sys, time
from app.storage.recorder import Recorder
from tests.support.synthetic import fake_rig
with fake_rig()[0] as rig:
    Recorder(rig, pathlib.Path(sys.argv[1])).start()
    time.sleep(3)
    print(flush=True)
    time.sleep(60)
"""
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as process:
        process.stdout.readline()
        killed = time.time()
        process.kill()
    with open_input([str(tmp_path)]) as clip:
        pairs = list(clip)
        assert not clip.damaged
    assert killed - pairs[-1].clock < 1


def test_a_full_disk_stops_it_and_keeps_what_was_written(tmp_path, monkeypatch):
    with fake_rig()[0] as rig:
        recorder = Recorder(rig, tmp_path)
        recorder.start()
        assert wait_for(lambda: recorder.hours_left) > 0
        full = shutil.disk_usage(tmp_path)._replace(free=1000)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
        wait_for(lambda: not recorder.is_running)
        assert rig.wait_for_pair(rig.newest.index)
    assert "disk is full" in recorder.error
    assert len(open_input([str(tmp_path)])) == recorder.pairs
