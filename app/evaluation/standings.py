"""Scores and their ranking, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duotrack.evaluation.dataset import Dataset
from duotrack.evaluation.results import Results
from tracker_core.metrics import Score


@dataclass(frozen=True)
class Standing:
    results: Results
    overall: Score | None  # None when no case could be scored.
    by_case: dict[str, Score]
    by_attribute: dict[str, Score]

    @property
    def name(self) -> str:
        return self.results.name

    def fps(self, case: str | None = None) -> float | None:
        traces = [trace for name, trace in self.results.traces.items() if case in (None, name)]
        seconds = sum(trace.seconds for trace in traces)
        return sum(len(trace.boxes) - 1 for trace in traces) / seconds if seconds else None


def rank(dataset: Dataset, everyone: Sequence[Results]) -> list[Standing]:
    """Best success first, but behind any tracker scored on more cases: their figures do not compare."""
    standings = [_stand(dataset, results) for results in everyone]
    return sorted(standings, key=lambda each: (-len(each.by_case), -each.overall.success if each.overall else 0))


def _stand(dataset: Dataset, results: Results) -> Standing:
    protocol = dataset.protocol
    cases = [case for case in dataset.cases if case.name in results.boxes]
    by_case = {case.name: protocol.score(results.boxes[case.name], case.truths) for case in cases}
    by_attribute = {
        attribute: protocol.combine(scores)
        for attribute, members in dataset.attributes.items()
        if (scores := [score for name, score in by_case.items() if name in members])
    }
    return Standing(results, protocol.combine(list(by_case.values())) if by_case else None, by_case, by_attribute)


def problems(dataset: Dataset, standings: Sequence[Standing]) -> list[str]:
    """Everything that was left out of a score, with its cause."""
    lines = [f"{name}: {cause}" for name, cause in dataset.broken.items()]
    for case in dataset.cases:
        causes: dict[str, list[str]] = {}
        for standing in standings:
            if cause := standing.results.failed.get(case.name):
                causes.setdefault(cause, []).append(standing.name)
        lines += [f"{case.name} ({', '.join(names)}): {cause}" for cause, names in causes.items()]
    return lines


def as_json(dataset: Dataset, standings: Sequence[Standing]) -> dict[str, Any]:
    def figures(score: Score | None) -> dict[str, float | None]:
        return {name: round(getattr(score, name), 3) if score else None for name in ("precision", "success")}

    return {
        standing.name: {
            **figures(standing.overall),
            "protocol": dataset.protocol.name,
            "fps": (fps := standing.fps()) and round(fps, 1),
            "frames": standing.overall.frames if standing.overall else 0,
            "attributes": {name: figures(score) for name, score in standing.by_attribute.items()},
            "sequences": {name: figures(score) for name, score in standing.by_case.items()},
            "failed": dataset.broken | standing.results.failed,
        }
        for standing in standings
    }


def as_table(dataset: Dataset, standings: Sequence[Standing]) -> str:
    total = len(dataset.cases) + len(dataset.broken)
    width = max(len("Tracker"), *(len(standing.name) for standing in standings))
    lines = [f"{'Tracker':{width}}  Precision  Success      fps  Sequences"]
    for standing in standings:
        score, fps = standing.overall, standing.fps()
        precision, success = (f"{score.precision:.1f}", f"{score.success:.1f}") if score else ("-", "-")
        speed, count = f"{fps:.0f}" if fps else "-", f"{len(standing.by_case)}/{total}"
        lines.append(f"{standing.name:{width}}  {precision:>9}  {success:>7}  {speed:>7}  {count:>9}")
    return "\n".join(lines)
