import shutil
import signal
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

from duotrack.capture.drivers.camera import now_s
from duotrack.capture.drivers.rtsp import dual_spectrum_addresses
from duotrack.capture.inputs import open_input
from duotrack.capture.live.feed import Health
from duotrack.cli.main import run
from duotrack.model.frames import Role
from duotrack.model.spec import SourceSpec
from duotrack.pipeline.engine import TrackerChoice
from duotrack.pipeline.live_session import LiveSession
from duotrack.pipeline.session import warm_up_once
from duotrack.storage.recordings.recorder import Recorder
from tests.support.rtsp_server import PASSWORD, RtspServer
from tests.support.synthetic import is_near, truth, wait_for


@pytest.fixture
def server(tmp_path):
    if not (program := shutil.which("mediamtx")) or sys.platform == "win32":
        pytest.skip("needs mediamtx on PATH")
    server = RtspServer(program, tmp_path)
    server.start()
    yield server
    server.kill()


def test_tracking_resumes_after_a_stall_and_a_restart(server, caplog):
    caplog.set_level("DEBUG", "duotrack")
    warm_up_once(TrackerChoice().name)
    rig, steps, errors = open_input([server.url()]), [], []
    listener = SimpleNamespace(
        on_update=lambda update: steps.append(update.step), on_error=errors.append, on_incident=lambda _: None
    )
    session = LiveSession(rig, None, listener)
    session.start()

    def follows():
        step = steps[-1]
        frame, result = step.pair.frames[Role.VISIBLE], step.results.get(1)
        return frame and result and now_s() - frame.arrived_s < 0.5 and is_near(result.box, truth(frame.arrived_s))

    def health():
        return rig.statuses[Role.VISIBLE].health

    try:
        wait_for(lambda: len(steps) > 15 and steps[-1].pair.frames[0])
        pair = rig.newest
        session.start_target(1, truth(pair.frames[0].arrived_s), pair, TrackerChoice())
        wait_for(follows)
        server.process.send_signal(signal.SIGSTOP)
        wait_for(lambda: health() is Health.STALLED)
        server.process.send_signal(signal.SIGCONT)
        wait_for(lambda: health() is Health.LIVE and follows())
        server.kill()
        wait_for(lambda: health() is Health.DISCONNECTED)
        time.sleep(0.6)
        server.start()
        wait_for(lambda: health() is Health.LIVE and follows(), 30)
    finally:
        session.close()
    assert not errors
    assert "admin:***@" in caplog.text
    assert "s3cret" not in caplog.text + rig.name + repr(rig.specs)


def test_a_recording_copies_the_stream_and_holds_no_password(server, tmp_path):
    seen = []
    with open_input([server.url()], (SourceSpec(address="", rotation=90), None)) as rig:
        rig.subscribe(seen.append)
        wait_for(lambda: len(seen) > 30)
        recorder = Recorder(rig, tmp_path / "night")
        recorder.start()
        wait_for(lambda: recorder.pairs > 60 or recorder.error)
        recorder.stop()
    assert recorder.error is None
    live = {pair.frames[0].image.tobytes() for pair in seen if pair.frames[0] and pair.frames[0].encoded}
    with open_input([str(recorder.folder)]) as clip:
        replayed = [pair.images[0] for pair in clip if pair.frames[0]]
        assert not clip.damaged
        assert np.array_equal(clip.pair(len(clip) - 9).images[0], replayed[-9])
    assert len(replayed) > 45
    assert all(image.tobytes() in live for image in replayed[-40:])
    assert not any(b"s3cret" in path.read_bytes() for path in recorder.folder.iterdir())


def test_the_command_line_records_and_films_a_live_camera(server, tmp_path):
    assert run(["record", server.url(), "-o", str(tmp_path / "night"), "--seconds", "1"]) == 0
    outputs = ["-o", str(tmp_path / "live.csv"), "--video", str(tmp_path / "live.mp4")]
    assert run(["track", server.url(), "--box", "140,100,32,40", "--frames", "10", *outputs]) == 0
    for source, least in (("night", 5), ("live.mp4", 10)):
        with open_input([str(tmp_path / source)]) as clip:
            assert sum(bool(pair.frames[Role.VISIBLE]) for pair in clip) >= least
    assert len((tmp_path / "live.csv").read_text().splitlines()) == 11


def test_a_rejected_password_is_not_retried_or_shown(server, tmp_path, capfd):
    with open_input([server.url("wr/ong#pw")]) as rig:
        wait_for(lambda: rig.statuses[Role.VISIBLE].health is Health.FAILED)
        attempts = server.log.read_text().count("opened")
        time.sleep(1.5)
        assert server.log.read_text().count("opened") == attempts
    assert run(["record", server.url("wr/ong#pw"), "-o", str(tmp_path / "out")]) == 1
    message = capfd.readouterr().err
    assert "rejected the user name or password" in message
    assert "ong#pw" not in message


def test_the_form_fills_in_both_addresses():
    visible, thermal = dual_spectrum_addresses("Hikvision", " http://cam.invalid/ ", "admin", PASSWORD)
    assert visible == "rtsp://admin:s3cret%40pass@cam.invalid/Streaming/Channels/101"
    assert thermal.endswith("/201")
