"""What an operator's station remembers from one start to the next: the rig, the tracker and recent footage."""

from calibration import Calibration, load_calibration, save_calibration
from duotrack.capture.live.rig import LiveRig, with_passwords
from duotrack.model.choice import TrackerChoice
from duotrack.model.frames import Role
from duotrack.model.spec import Specs
from duotrack.storage.files import config_folder
from duotrack.storage.user.passwords import forget_password, keep_password
from duotrack.storage.user.settings import SavedRig, load_settings, update_settings
from tracker_core import DEFAULT_TRACKER, TRACKERS

_MAX_RECENT = 10


def last_rig() -> Specs:
    """With the passwords that the system's store has for it."""
    rig = load_settings().rig
    return with_passwords(rig.specs) if rig else (None, None)


def lacks_password(specs: Specs) -> bool:
    return any(spec and spec.address.lacks_password for spec in specs)


def remember_rig(rig: LiveRig, calibration: Calibration | None = None) -> None:
    """Without a calibration, it keeps the one that these cameras had."""
    saved = load_settings().rig
    names = [[spec and spec.name for spec in specs] for specs in (rig.specs, saved.specs if saved else ())]
    path = saved.calibration if saved and names[0] == names[1] else None
    if calibration:  # A copy of its own, so that the rig comes back as it was left, nudges included.
        config_folder().mkdir(parents=True, exist_ok=True)
        save_calibration(calibration, path := config_folder() / "rig-calibration.json")
    update_settings(rig=SavedRig(visible=rig.specs[0], thermal=rig.specs[1], calibration=path))


def last_rig_calibration() -> Calibration | None:
    rig = load_settings().rig
    return load_calibration(rig.calibration) if rig and rig.calibration else None


def remember_passwords(specs: Specs, *, keep: bool) -> bool:
    """Keep them, or delete any that were kept. Returns False if one was to be kept and cannot be."""
    addresses = {role: spec.address for role, spec in zip(Role, specs, strict=True) if spec}
    for address in () if keep else addresses.values():
        forget_password(address)
    return not keep or all([keep_password(address, role) for role, address in addresses.items()])  # noqa: C419 (each is tried)


def remember_input(arguments: list[str]) -> None:
    others = [each for each in load_settings().recent if each != arguments]
    update_settings(recent=[arguments, *others][:_MAX_RECENT])


def last_tracker(name: str | None = None) -> TrackerChoice:
    """This tracker, or the last one used, with the settings that it was left with."""
    saved = load_settings()
    name = name or (saved.tracker if saved.tracker in TRACKERS else DEFAULT_TRACKER)
    choice = TrackerChoice(name, settings=saved.tracker_settings.get(name, {}))
    return TrackerChoice(name) if choice.problem else choice


def remember_tracker(choice: TrackerChoice) -> None:
    every = load_settings().tracker_settings | {choice.name: dict(choice.settings)}
    update_settings(tracker=choice.name, tracker_settings=every)
