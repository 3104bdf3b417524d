import re
import signal
import subprocess
import sys
import threading
import time

import av
import pytest

from duotrack.capture.inputs import open_input
from duotrack.capture.live.feed import Patience
from duotrack.cli import main, record
from duotrack.cli.main import run
from duotrack.model.frames import Role
from tests.support.synthetic import fake_rig, picture, wait_for

DEMO = ["demo:visible", "demo:thermal"]


def test_a_timed_recording_replays_aligned_tracks_and_exports(tmp_path, capsys):
    night = tmp_path / "night"
    assert run(["record", *DEMO, "-o", str(night), "--seconds", "1"]) == 0
    with open_input([str(night)]) as clip:
        assert f"Recorded {len(clip)} pairs" in capsys.readouterr().out
        assert clip.times[-1] > 0.8
        assert clip.calibration_at(0) is not None
        assert all(list(clip)[-1].latest) and not clip.damaged
    assert run(["track", str(night), "--box", "(100; 300; 30,5; 70)", "--frames", "3", "-o", str(tmp_path / "t")]) == 0
    assert "0,0.0000,1,100.00,300.00,30.50,70.00" in (tmp_path / "t").read_text()
    assert run(["export", str(night), "--frames", "15", "-o", str(tmp_path / "set")]) == 0
    assert "no labels" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_every_file_closed(tmp_path, number):
    script = "import signal; signal.signal(2, signal.default_int_handler); from duotrack.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, "record", *DEMO, "-o", tmp_path]) as process:
        try:
            wait_for(lambda: (tmp_path / "thermal-0001.mkv").exists() and (tmp_path / "visible-0001.mkv").exists(), 60)
        finally:
            process.send_signal(number)
    assert process.returncode == 0
    with av.open(str(tmp_path / "visible-0001.mkv")) as video:
        assert video.duration  # Only a file that was closed has one.


@pytest.mark.parametrize(("inputs", "cause"), [(["a.mp4", "b.mp4"], "not a live camera"), (["demo:x"], "no demo:x")])
def test_what_cannot_be_recorded_gets_one_line_and_no_folder(tmp_path, capsys, inputs, cause):
    assert run(["record", *inputs, "-o", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_a_camera_that_cannot_be_opened_gets_one_line(tmp_path):
    command = [sys.executable, "-c", "from duotrack.cli.main import main; main()", "record", "usb:x", "-o", tmp_path]
    failed = subprocess.run(command, capture_output=True, text=True, check=False)
    (line,) = failed.stderr.splitlines()
    assert failed.returncode == 1 and "device number" in line


@pytest.mark.parametrize(("comes_back", "code", "lasted"), [(True, 0, r"for \d"), (False, 1, "to the end")])
def test_the_summary_names_each_outage(tmp_path, capsys, monkeypatch, comes_back, code, lasted):
    def render(role, time_s, number):
        if role is Role.THERMAL and number == 10:
            cameras[role].fault = "unplugged"
            threading.Timer(1, lambda: comes_back and setattr(cameras[role], "fault", None)).start()
        return picture(role, time_s, number)

    rig, cameras = fake_rig(render=render, patience=Patience(first_retry_s=0.1, longest_retry_s=0.1))
    monkeypatch.setattr(record, "open_cameras", lambda *_: rig)
    assert run(["record", "usb:0", "-o", str(tmp_path), "--seconds", "2.7"]) == code
    assert re.search(rf"Thermal camera disconnected from [-\d :]+ {lasted}", capsys.readouterr().out)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("command", ["export -o set", "track -o log.csv --video out.mp4"])
def test_sigterm_leaves_no_draft(tmp_path, command):
    script = "from duotrack.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, *command.split(), *DEMO], cwd=tmp_path) as process:
        try:
            wait_for(lambda: list(tmp_path.rglob(".*")), 60)
            time.sleep(0.3)
        finally:
            process.terminate()
    assert process.returncode == 143
    assert all(path.name.startswith("log.") for path in tmp_path.iterdir())


def test_arguments_are_not_expanded_on_windows(monkeypatch):
    seen = {}
    monkeypatch.setattr(main.cli, "main", lambda *_, **options: seen.update(options))
    run(["cameras"])
    assert seen["windows_expand_args"] is False
