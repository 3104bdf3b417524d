"""Whatever the login looks like, its secret is in nothing that can be seen or kept."""

import logging
from urllib.parse import quote

import av
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtWidgets import QLabel, QLineEdit

from duotrack.capture.drivers.camera import CameraError
from duotrack.capture.live.rig import LiveRig
from duotrack.cli.main import run
from duotrack.gui.dialogs.connect import ConnectDialog
from duotrack.gui.dialogs.open import OpenDialog
from duotrack.model.spec import SourceSpec
from duotrack.storage.logs.journal import start_diagnostics
from tests.support.driving import until
from tests.support.synthetic import FakeCamera

MARK = "Zq9"  # Between all the other pieces of a secret, so that a leak of any part shows.
PIECES = st.sampled_from(
    [*"@:/\\?&#=% *'\"\t[]$é", "***", "%41", "://", "password=", "rtsp://", "a", "12"]
) | st.characters(exclude_categories=["Cs", "Cc"])
TEXT = st.lists(PIECES, max_size=4).map("".join)
SECRETS = st.lists(PIECES, max_size=4).map(lambda pieces: MARK.join(["", *pieces, ""]))
ADDRESSES = st.one_of(
    st.builds("rtsp://{}:{}@cam.invalid/1?{}".format, TEXT, SECRETS, TEXT),
    st.builds("rtsps://cam.invalid:554/1?user={}&password={}".format, TEXT, SECRETS),
    st.builds("rtsp://{}:{}@cam.invalid/1?{}&token={}".format, TEXT, SECRETS, TEXT, SECRETS),
)
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Opening an address fails at once, with an error that quotes it as FFmpeg's do."""
    usual = av.open

    def refuse(url, *arguments, **options):
        if "://" in url:
            raise av.error.ConnectionRefusedError(111, "Connection refused", url)
        return usual(url, *arguments, **options)

    monkeypatch.setattr(av, "open", refuse)
    monkeypatch.setattr("duotrack.capture.drivers.rtsp._certificate_problem", lambda _: "")


def shows_secret(text):
    return MARK.lower() in text.lower() or quote(MARK) in text


@settings(seeded, max_examples=400)
@given(ADDRESSES)
def test_no_form_of_a_source_has_its_secret(address):
    spec = SourceSpec(address=address)
    assert not shows_secret(
        f"{spec} {spec!r} {spec.name} {spec.model_dump()} {spec.model_dump_json()} {spec.address.account}"
    )


@settings(seeded, max_examples=40)
@given(ADDRESSES)
def test_no_command_prints_it(capfd, monkeypatch, tmp_path, address):
    monkeypatch.setenv("DUOTRACK_DEBUG", "1")
    monkeypatch.chdir(tmp_path)
    for arguments in (
        ["record", address, "-o", "out"],
        ["record", address, address, "-o", "out"],
        ["track", address.replace("rtsp", "http", 1), "-o", "out.csv"],
        ["track", "demo:visible", "--calibration", address, "-o", "out.csv"],
        ["cameras", address],
        ["evaluate", address],
        [address],
    ):
        assert run(arguments)
        printed = capfd.readouterr()
        assert printed.err and not shows_secret(printed.out + printed.err)


def test_no_title_field_message_log_or_file_has_it(qtbot, window, user_folders, monkeypatch):
    logger = logging.getLogger("duotrack")
    for name in ("level", "propagate"):
        monkeypatch.setattr(logger, name, getattr(logger, name))
    monkeypatch.setattr(logger, "handlers", [])
    handler = start_diagnostics()

    @settings(seeded, max_examples=12)
    @given(ADDRESSES)
    def check(address):
        def connect(spec, role):
            if role:
                raise RuntimeError(
                    f"A driver quotes {spec.address.reveal()} and {spec.address.url()}"
                ) from CameraError()
            return FakeCamera(role)

        specs = SourceSpec(address=address.replace("cam.invalid", "other.invalid")), SourceSpec(address=address)
        window.controller.close()
        window.opener.open(LiveRig(specs, connect))
        window.recording.toggle.trigger()
        until(qtbot, window, lambda _: (made := window.controller.state.recording) and made.pairs)
        window.recording.snapshot.trigger()
        dialogs = ConnectDialog(window, specs, window.controller.rig), OpenDialog(window)
        dialogs[1].paths[0].setText(address.replace("rtsp", "http", 1))
        dialogs[1].open_button.click()
        dialogs[1].paths[0].clear()
        assert dialogs[0].forms[1].spec() == specs[1] and dialogs[1].problem.text()
        texts = [each.text() for kind in (QLabel, QLineEdit) for each in window.findChildren(kind)]
        assert "A driver quotes" in window.cameras.views[1].notice
        assert not shows_secret(" ".join([window.windowTitle(), window.cameras.views[1].notice, *texts]))
        for dialog in dialogs:
            dialog.deleteLater()

    check()
    window.shut_down()
    handler.close()
    files = [path for path in user_folders.rglob("*") if path.is_file()]
    assert {"settings.json", "recording.json", "duotrack.log", "events.csv"} <= {path.name for path in files}
    texts = [
        str(path) + ("" if path.suffix in (".mkv", ".png") else path.read_text(encoding="utf-8")) for path in files
    ]
    assert not any(map(shows_secret, texts))
