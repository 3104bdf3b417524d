"""The trackers to run, each with its cameras and settings."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2

import tracker_core
from duotrack.evaluation.peers import PEERS, Peer, installed_peers, model_files
from duotrack.model.errors import UserError
from tracker_core import TRACKERS, Tracker, create_tracker

_FEEDS = {"": (True, True), "blend": (True, True), "visible": (True, False), "thermal": (False, True)}


@dataclass(frozen=True)
class Entrant:
    tracker: str
    feed: str = ""
    settings: tuple[tuple[str, str], ...] = ()
    seed: int = 0
    peer_weights: Path | None = None

    @property
    def name(self) -> str:
        name = f"{self.tracker}:{self.feed}" if self.feed else self.tracker
        return " ".join([name, *(f"{key}={value}" for key, value in self.settings)])

    @property
    def file_name(self) -> str:
        return re.sub(r"[^\w.,=+-]+", "-", self.name) + (f"-seed{self.seed}" if self.seed else "")

    @property
    def cameras(self) -> tuple[bool, bool]:
        return _FEEDS[self.feed]

    @property
    def is_peer(self) -> bool:
        return self.tracker in PEERS

    def create(self) -> Tracker | Peer:
        if self.is_peer:
            return Peer(self.tracker, self.peer_weights, self.seed)
        return create_tracker(self.tracker, self.seed, **dict(self.settings))

    def identity(self) -> list[object]:
        """All that its results depend on, so that results from other code or weights are never resumed."""
        code = list(model_files(self.tracker, self.peer_weights).values()) if self.is_peer else _tracker_sources()
        return [self.name, self.seed, cv2.__version__, _digest(tuple(code))]


def _tracker_sources() -> list[Path]:
    return sorted(Path(tracker_core.__file__).parent.rglob("*.py"))


@cache
def _digest(files: tuple[Path, ...]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def make_entrants(names: Sequence[str], settings: Sequence[str], seed: int, peer_weights: Path | None) -> list[Entrant]:
    """`names` are NAME[:CAMERA]. A KEY=VALUE goes to every tracker that has the key; a repeated key is a sweep."""
    choices: dict[str, list[tuple[str, str]]] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals and value):
            raise UserError(f"A setting is written KEY=VALUE, not {setting!r}")
        choices.setdefault(key.replace("-", "_"), []).append((key.replace("-", "_"), value))
    entrants, known = [], {}
    for name in names:
        tracker, _, feed = name.strip().lower().partition(":")
        if tracker not in (*TRACKERS, *PEERS):
            raise UserError(
                f"There is no tracker named {tracker!r}; choose from {', '.join([*TRACKERS, *installed_peers()])}"
            )
        if feed not in _FEEDS or (feed == "blend" and tracker not in PEERS):
            feeds = "visible, thermal or blend" if tracker in PEERS else "visible or thermal"
            raise UserError(f"After {tracker}: comes {feeds}, not {feed!r}")
        fields = {} if tracker in PEERS else TRACKERS[tracker].settings.model_fields
        known.update(fields)
        for combination in itertools.product(*(values for key, values in choices.items() if key in fields)):
            entrants.append(Entrant(tracker, feed, combination, seed, peer_weights))
    if unknown := [key for key in choices if key not in known]:
        raise UserError(f"No chosen tracker has the setting {unknown[0]!r}; they have {', '.join(known) or 'none'}")
    for entrant in entrants:  # Refuse bad settings now, not once for every sequence.
        if entrant.is_peer:
            model_files(entrant.tracker, peer_weights)
        else:
            entrant.create()
    return list(dict.fromkeys(entrants))
