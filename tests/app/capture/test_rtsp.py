import base64
import hashlib
import re
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from duotrack.capture.drivers.rtsp import dual_spectrum_addresses
from duotrack.capture.inputs import open_input
from duotrack.capture.live.feed import Patience
from duotrack.capture.live.rig import LiveRig
from duotrack.cli.main import run
from duotrack.model.address import Address
from duotrack.model.clock import now_s
from duotrack.model.frames import Role
from duotrack.model.health import Health
from duotrack.model.spec import SourceSpec
from tests.support.rtsp_server import PASSWORD, RtspServer, free_port
from tests.support.synthetic import is_near, recording, truth, wait_for


@pytest.fixture
def serve(tmp_path):
    if not (program := shutil.which("mediamtx")) or sys.platform == "win32":
        pytest.skip("needs mediamtx on PATH")
    server = RtspServer(program, tmp_path)

    def serve(**attributes):
        vars(server).update(attributes)
        server.start()
        return server

    yield serve
    server.kill()


@pytest.fixture
def server(serve):
    return serve()


def test_tracking_resumes_after_a_stall_and_a_restart(server, operate, caplog):
    caplog.set_level("DEBUG", "duotrack")
    station = operate(rig := open_input([server.url()]))

    def follows():
        step = station.state.step
        frame, result = step.pair.frames[Role.VISIBLE], step.results.get(1)
        return frame and result and now_s() - frame.arrived_s < 0.5 and is_near(result.box, truth(frame.arrived_s))

    def health():
        return rig.statuses[Role.VISIBLE].health

    station.until(lambda state: state.step.pair.index > 15)
    station.draw_live()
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
    assert not station.errors
    assert "admin:***@" in caplog.text
    assert "s3cret" not in caplog.text + rig.name + repr(rig.specs)


def test_a_recording_copies_the_stream_and_holds_no_password(server, tmp_path):
    seen = []
    with open_input([server.url()], (SourceSpec(rotation=90), None)) as rig:
        rig.subscribe(seen.append)
        wait_for(lambda: len(seen) > 30)
        with recording(rig, tmp_path / "night") as recorder:
            wait_for(lambda: recorder.status.pairs > 60 or recorder.status.error)
    assert not recorder.status.error
    live = {pair.frames[0].image.tobytes() for pair in seen if pair.frames[0] and pair.frames[0].encoded}
    with open_input([str(recorder.status.folder)]) as clip:
        replayed = [pair.images[0] for pair in clip if pair.frames[0]]
        assert not clip.damaged
        assert np.array_equal(clip.pair(len(clip) - 9).images[0], replayed[-9])
    assert len(replayed) > 45
    assert all(image.tobytes() in live for image in replayed[-40:])
    assert not any(b"s3cret" in path.read_bytes() for path in recorder.status.folder.iterdir())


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


def test_a_camera_with_rare_key_frames_is_waited_for_on_one_connection(serve):
    server = serve(group=100)
    time.sleep(0.5)
    with LiveRig((SourceSpec(address=server.url()), None), patience=Patience(reconnect_s=1.0)) as rig:
        wait_for(lambda: "key frame" in rig.statuses[Role.VISIBLE].detail)
        assert rig.wait_until_live(timeout_s=1).frames[0].encoded
    assert server.log.read_text().count("is reading") == 1


def test_a_password_that_has_worked_is_tried_again(server):
    with LiveRig((SourceSpec(address=server.url()), None), patience=Patience(rejected_retry_s=4)) as rig:
        rig.wait_until_live()
        for password, shown in (("other", "Next try in 4 s"), (PASSWORD, "live")):
            server.kill()
            server.password = password
            server.start()
            wait_for(lambda shown=shown: shown in str(rig.statuses[Role.VISIBLE]))


def test_a_camera_that_speaks_only_udp(serve):
    port = free_port() & ~1
    addresses = f"rtpAddress: 127.0.0.1:{port}\nrtcpAddress: 127.0.0.1:{port + 1}"
    with open_input([serve(transport=f"rtspTransports: [udp]\n{addresses}", publish_over="udp").url()]) as rig:
        assert rig.wait_until_live().frames[0]


def test_a_self_signed_certificate_is_named_and_trusted_only_on_request(serve, tmp_path, capfd):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=camera -keyout server.key -out server.crt"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    port = free_port()
    serve(transport=f"rtspTransports: [tcp]\nrtspEncryption: optional\nrtspsAddress: 127.0.0.1:{port}")
    command = [
        "record",
        f"rtsps://admin:{PASSWORD}@127.0.0.1:{port}/visible",
        "-o",
        str(tmp_path / "out"),
        "--seconds",
        "0.3",
    ]
    assert run(command) == 1
    assert re.search("self.signed certificate.*--trust-certificate", capfd.readouterr().err)
    assert run([*command, "--trust-certificate", "yes"]) == 0


def test_a_password_with_a_percent_sign_gets_a_hint_and_works_from_its_own_field(serve, tmp_path, capfd):
    server = serve(password="sha256:" + base64.b64encode(hashlib.sha256(b"a%41***").digest()).decode())
    assert run(["record", server.url("a%41***"), "-o", str(tmp_path / "out")]) == 1
    assert "%25" in capfd.readouterr().err
    typed_apart = Address.parse(server.url("***")).with_password("a%41***")
    for address in (typed_apart, server.url("a%2541***")):
        with LiveRig((SourceSpec(address=address), None)) as rig:
            assert rig.wait_until_live()
