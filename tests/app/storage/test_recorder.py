import shutil
import subprocess
import sys
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from calibration import Calibration, CameraGeometry
from duotrack.capture.files.video import VideoFile
from duotrack.capture.inputs import open_input
from duotrack.cli.main import run
from duotrack.model.annotations import Drawn
from duotrack.model.choice import TrackerChoice
from duotrack.model.errors import UserError
from duotrack.model.frames import Frame, Pair, Role
from duotrack.model.spec import SourceSpec
from duotrack.pipeline.saved import saved_targets
from duotrack.storage.recordings import segments
from duotrack.storage.recordings.recorder import Recorder
from tests.support.operating import rows_of
from tests.support.synthetic import SIZE, fake_rig, is_near, picture, recording, truth, wait_for
from tracker_core import Box, State, TrackResult


def test_replay_gives_the_pairs_seen_live(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_S", 0.7)
    calibration = Calibration(np.eye(3), CameraGeometry(*SIZE), CameraGeometry(*SIZE))
    (rig, _), seen = fake_rig((30, 8.7)), []
    rig.subscribe(seen.append)
    with rig:
        wait_for(lambda: len(seen) > 20)
        with recording(rig, tmp_path / "测试 é") as recorder:
            wait_for(lambda: recorder.status.pairs > 30)
            recorder.add_calibration(calibration)
            wait_for(lambda: recorder.status.pairs > 60)
        with pytest.raises(UserError, match="not an empty folder"):
            Recorder(rig.specs, recorder.status.folder)
    assert len(list(recorder.status.folder.glob("thermal-*.mkv"))) > 1
    with open_input([str(recorder.status.folder)]) as clip:
        assert len(clip) == recorder.status.pairs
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


@pytest.mark.parametrize(("shape", "suffix"), [((121, 161), ".mkv"), ((513, 641), ".nut")])
def test_deep_frames_of_any_size_come_back_exactly_in_any_order(tmp_path, shape, suffix):
    images = np.random.default_rng(0).integers(0, 1 << 16, (6, *shape), np.uint16)
    frames = [Frame(image, time_s) for image, time_s in zip(images, (0, 0.037, 0.037, 2, 2.1, 9), strict=True)]
    assert segments.suffix_for(frames[0]) == suffix
    with closing(segments.SegmentWriter(tmp_path / f"a{suffix}", frames[0])) as writer:
        stamps = [writer.write(frame) for frame in frames]
    with closing(VideoFile(tmp_path / f"a{suffix}", Role.THERMAL)) as video:
        for index in (5, 0, 3, 2, 1, 4):
            assert np.array_equal(video.at_milliseconds(stamps[index]), images[index])


@pytest.mark.parametrize("ffv1_pixels", [10**6, 0])
def test_a_killed_recording_loses_under_a_second(tmp_path, pytestconfig, ffv1_pixels):
    script = """
import pathlib, sys, time
from duotrack.storage.recordings import segments
from tests.support.synthetic import fake_rig, recording
segments._MAX_FFV1_PIXELS = int(sys.argv[2])
with fake_rig()[0] as rig, recording(rig, pathlib.Path(sys.argv[1])):
    time.sleep(3)
    print(flush=True)
    time.sleep(60)
"""
    command = [sys.executable, "-c", script, tmp_path, str(ffv1_pixels)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as process:
        process.stdout.readline()
        killed = time.time()
        process.kill()
    with open_input([str(tmp_path)]) as clip:
        pairs = list(clip)
        assert np.array_equal(clip.pair(20).latest[1].image, pairs[20].latest[1].image)
        assert not clip.damaged
    assert killed - pairs[-1].clock < 1


def test_a_full_disk_stops_it_and_keeps_what_was_written(tmp_path, monkeypatch):
    with fake_rig()[0] as rig, recording(rig, tmp_path) as recorder:
        assert wait_for(lambda: recorder.status.hours_left) > 0
        full = shutil.disk_usage(tmp_path)._replace(free=1000)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
        wait_for(lambda: not recorder.status.is_running)
        assert rig.wait_for_pair(rig.newest.index)
    assert "disk is full" in recorder.status.error
    assert len(open_input([str(tmp_path)])) == recorder.status.pairs


def test_it_starts_on_a_picture_and_opens_after_a_spreadsheet_saved_its_table(tmp_path):
    rig, cameras = fake_rig()
    for camera in cameras:
        camera.fault = "silent"
    with rig:
        wait_for(lambda: rig.newest)
        with recording(rig, tmp_path) as recorder:
            for camera in cameras:
                camera.fault = None
            wait_for(lambda: recorder.status.pairs > 5)
    with open_input([str(tmp_path)]) as clip:
        assert any(clip.pair(0).frames)
    for index in tmp_path.glob("*.index.csv"):  # As in a recording from the first release.
        index.unlink()
    rows = [line.split(",") for line in (tmp_path / "pairs.csv").read_text().splitlines()]
    (tmp_path / "pairs.csv").write_text(
        "Gate\n" + "".join(";".join(row[::-1]).replace(".", ",") + "\n" for row in rows)
    )
    with open_input([str(tmp_path)]) as edited:
        assert np.array_equal(edited.times, clip.times)
        assert np.array_equal(edited.table.frames, clip.table.frames)


@pytest.fixture
def segmented(tmp_path, monkeypatch):
    """Three segments of ten pairs for each camera. The visible one comes back at twice the size for the last."""
    monkeypatch.setattr(segments, "SEGMENT_S", 0.39)
    recorder = Recorder((SourceSpec(address="usb:0"), SourceSpec(address="lepton:1")), folder := tmp_path / "night")
    recorder.start()
    for n in range(30):
        visible, thermal = (picture(role, n / 25, n) for role in Role)
        frames = Frame(visible if n < 20 else cv2.resize(visible, (640, 480)), n / 25), Frame(thermal, n / 25)
        recorder.add_pair(pair := Pair(n, n / 25, frames, frames, 1.8e9 + n / 25))
        recorder.add_results(pair, {1: TrackResult(truth(n / 25), (0.5, 0.5), 1, State.TRACKING, ())})
    recorder.add_annotation(Drawn(1, 0, truth(0), TrackerChoice()), {})
    recorder.stop()
    recorder.join()
    return folder


def test_any_segment_can_be_deleted_and_the_rest_replays_with_its_results(segmented):
    for path in (*segmented.glob("*-0001.*"), segmented / "pairs.csv"):
        path.unlink()
    with open_input([str(segmented)]) as clip:
        assert clip.times == pytest.approx(np.arange(10, 30) / 25) and all(all(pair.frames) for pair in clip)
        assert np.array_equal(clip.pair(0).images[1], picture(Role.THERMAL, 10 / 25, 10))
        assert saved_targets(clip)[1].history.at(0).box == truth(10 / 25)


@pytest.mark.parametrize("pattern", ["*.nothing", "*.index.csv"])
def test_a_missing_segment_is_reported_and_costs_the_other_camera_nothing(segmented, pattern):
    for path in (*segmented.glob(pattern), segmented / "thermal-0003.mkv"):
        path.unlink()
    with open_input([str(segmented)]) as clip:
        assert [tuple(map(bool, pair.frames)) for pair in clip] == [(True, True)] * 20 + [(True, False)] * 10
        assert "thermal-0003.mkv is missing" in clip.about.notes[0]


def test_a_camera_that_came_back_at_another_size_is_tracked_on_both_cameras(segmented, tmp_path):
    assert run(["track", str(segmented), "--box", "140,100,32,40", "-o", str(tmp_path / "log.csv")]) == 0
    last = rows_of(tmp_path / "log.csv")[-1]
    assert is_near(Box(*(float(last[key]) for key in "xywh")), truth(29 / 25)) and float(last["weight_thermal"]) > 0.1
