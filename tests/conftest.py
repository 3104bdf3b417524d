import os
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """No test, and no program that a test starts, sees the real user's settings."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("XDG_VIDEOS_DIR", str(home / "videos"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))
    return home


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference material in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def footage(shared):
    if not (shared / "footage").is_dir():
        pytest.skip("needs ../shared/footage")
    return shared / "footage"


@pytest.fixture
def operate():
    """Starts stations, and closes them afterwards."""
    from tests.support.operating import Operated

    stations = []

    def operate(timeline, calibration=None):
        stations.append(Operated(timeline, calibration))
        return stations[-1]

    yield operate
    for station in stations:
        station.close()
    assert [error for station in stations for error in station.errors if "Unexpected" in error] == []


@pytest.fixture
def password_store():
    """A safe store, as a dictionary."""
    import keyring

    class Store(keyring.backend.KeyringBackend):
        priority = 1

        def get_password(self, service, username):
            return kept.get(username)

        def set_password(self, service, username, password):
            kept[username] = password

        def delete_password(self, service, username):
            del kept[username]

    kept, usual = {}, keyring.get_keyring()
    keyring.set_keyring(Store())
    yield kept
    keyring.set_keyring(usual)
