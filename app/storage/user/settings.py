"""What the application remembers from one start to the next."""

import logging
import threading
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from calibration.file import write_atomically
from duotrack.model.spec import SourceSpec, Specs
from duotrack.storage.files import config_folder, unused_path

log = logging.getLogger(__name__)

_lock = threading.RLock()


class SavedRig(BaseModel):
    model_config = ConfigDict(frozen=True)

    visible: SourceSpec | None = None
    thermal: SourceSpec | None = None
    calibration: Path | None = None

    @property
    def specs(self) -> Specs:
        return self.visible, self.thermal


class WindowState(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    geometry: str = ""  # Qt's own, in base 64.
    split: list[int] = []  # The heights of the pictures and of the plot.
    switches: dict[str, bool] = {}  # The menus' ticks, by name.


class Settings(BaseModel):
    # Fields that a later release added are carried along untouched.
    model_config = ConfigDict(frozen=True, extra="allow")

    version: int = 1
    rig: SavedRig | None = None
    magnity_sdk: Path | None = None
    recordings_folder: Path | None = None
    browse_folder: Path | None = None
    recent: list[list[str]] = []  # Each an INPUT, newest first.
    window: WindowState = WindowState()
    tracker: str | None = None
    tracker_settings: dict[str, dict[str, JsonValue]] = {}  # By tracker, those that differ from its defaults.


def settings_path() -> Path:
    return config_folder() / "settings.json"


def load_settings() -> Settings:
    path = settings_path()
    with _lock:
        try:
            return Settings.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
        except FileNotFoundError:
            return Settings()
        except ValidationError:
            kept = path.replace(unused_path(path.with_name("settings-damaged.json")))
            log.warning("The settings could not be read. They were moved to %s and the defaults are in use.", kept)
            return Settings()


def update_settings(**changes: object) -> None:
    with _lock:
        settings = load_settings().model_copy(update=changes)
        settings_path().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(settings_path(), settings.model_dump_json(indent=2))


def recordings_folder() -> Path:
    """Also where snapshots and exports go."""
    return load_settings().recordings_folder or platformdirs.user_videos_path() / "duotrack"
