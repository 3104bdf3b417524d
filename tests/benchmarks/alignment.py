"""Accuracy and time of alignment on real footage: python tests/benchmarks/alignment.py FOOTAGE [SECTION ...]"""

import itertools
import sys
import time
from pathlib import Path

import av
import cv2
import numpy as np

from calibration import Aligner, Calibration, CalibrationError, CameraGeometry, Lens
from calibration.automatic import match_scene
from calibration.boards import Board, match_board
from calibration.fitting import fit_calibration
from calibration.geometry import project, resizing, translation
from calibration.model import point_pairs
from duotrack.storage.datasets.layouts import find_sequence
from duotrack_resources.demo import DemoScene

geometry = CameraGeometry.of


def unaligned(footage):
    for folder in sorted((footage / "unaligned").iterdir()):
        points = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1)
        images = cv2.imread(str(folder / "visible.png")), cv2.imread(str(folder / "thermal.png"), 0)
        yield folder.name, *images, points[:, :2], points[:, 2:]


def middle_frames(footage):
    def middle(path):
        if path.is_dir():
            files = sorted(path.iterdir())
            return cv2.imread(str(files[100]))
        with av.open(str(path)) as video:
            return next(itertools.islice(video.decode(video=0), 100, None)).to_ndarray(format="bgr24")

    for sequence in map(find_sequence, sorted((footage / "paired").iterdir())):
        yield sequence.name, middle(sequence.visible), middle(sequence.thermal)[..., 0].copy()


def mean_error(calibration, visible, thermal):
    return np.linalg.norm(calibration.to_visible(thermal) - visible, axis=1).mean()


def clicks(footage):
    """1 px of noise on every click in both cameras, and the two most distant thermal points swapped."""
    for name, visible, thermal, seen, felt in unaligned(footage):
        swapped = list(np.unravel_index(np.linalg.norm(felt[:, None] - felt, axis=2).argmax(), (len(felt),) * 2))
        errors, flagged, blamed = [], 0, 0
        for seed in range(100):
            random = np.random.default_rng(seed)
            noisy = [random.normal(points, 1) for points in (seen, felt)]
            noisy[1][swapped] = noisy[1][swapped[::-1]]
            fit = fit_calibration(point_pairs(*noisy), geometry(visible), geometry(thermal))
            wrong = {index for index, state in enumerate(fit.states) if state == "wrong"}
            errors.append(mean_error(fit.calibration, seen, felt))
            flagged += wrong >= set(swapped)
            blamed += len(wrong - set(swapped))
        print(f"{name}: {np.mean(errors):.2f} px; swap flagged {flagged}/100; good points blamed {blamed}/1800")


def barrel(_):
    """A polynomial lens, not the fitted model, that pulls the corners in by 20%; 25 clicks with 0.5 px of noise."""
    camera = CameraGeometry(640, 480)
    for bent in ("visible", "thermal"):

        def rig(points, bent=bent):
            offsets = (points - camera.centre) / 400
            squared = (offsets**2).sum(axis=1, keepdims=True)
            curved = camera.centre + 480 * offsets * (1 - 0.25 * squared + 0.05 * squared**2) / 1.06 * 0.96
            return (curved, points) if bent == "visible" else (points, curved)

        worst, mean, edge = [], [], []
        for seed in range(30):
            random = np.random.default_rng(seed)
            sides = rig(camera.grid(5) * 0.96 + (13, 10))
            fit = fit_calibration(point_pairs(*(random.normal(side, 0.5) for side in sides)), camera, camera)
            seen, felt = rig(camera.grid(21))
            errors = np.linalg.norm(fit.calibration.to_visible(felt) - seen, axis=1)
            worst.append(errors.max())
            mean.append(errors.mean())
            edge.append((errors.sum() - errors.reshape(21, 21)[1:-1, 1:-1].sum()) / 80)
        mean, edge, worst = np.mean([mean, edge, worst], axis=1)
        print(f"barrel in {bent}: mean {mean:.2f} px, edges {edge:.2f} px, worst spot {worst:.2f} px")


def attempt(name, visible, thermal, seen=None, felt=None):
    began = time.process_time()
    try:
        fit = fit_calibration(match_scene(visible, thermal), geometry(visible), geometry(thermal))
        error = np.nan if seen is None else mean_error(fit.calibration, seen, felt)
        outcome = f"{error:.2f} px, {fit.verdict.quality}, {fit.description}, coverage {fit.coverage:.0%}"
    except CalibrationError:
        fit, outcome = None, "refused"
    print(f"{name}: {outcome}, {time.process_time() - began:.1f} s", flush=True)
    return fit and fit.calibration


def auto(footage):
    for case in unaligned(footage):
        attempt(*case)
    demo = DemoScene()
    felt = demo.calibration.thermal.grid(9)
    attempt("demo", demo.visible(0), demo.thermal(0), demo.calibration.to_visible(felt), felt)


def warps(footage):
    """Some clips are themselves out of line, so the truth is the unwarped frame's match, then the known warp."""
    for name, visible, thermal in middle_frames(footage):
        camera, felt = geometry(visible), geometry(thermal).grid(15)
        unwarped = attempt(f"{name} against the identity", visible, thermal, felt, felt)
        seen = unwarped.to_visible(felt) if unwarped else felt
        for scale, degrees, zoom in ((0.5, 10, 1), (2, -10, 1), (1, -6, 0.5), (1, 4, 2)):
            size = round(camera.width * scale), round(camera.height * scale)
            turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), (0.006 * degrees / camera.width, 0, 1)])
            centre = np.array(camera.centre)
            warp = resizing(scale, scale) @ translation(*centre * (1 + degrees / 200)) @ turn @ translation(*-centre)
            warped = cv2.warpPerspective(thermal, warp, size, borderValue=int(thermal.mean()))
            kept = geometry(warped).contains(project(warp, felt))
            attempt(
                f"  size x{scale}, zoom x{zoom}, {degrees}°", visible, warped, seen[kept], project(warp, felt[kept])
            )


def wide_angle(footage):
    """Automatic matching after bending one camera of real pairs through a barrel lens."""
    for name, *case in unaligned(footage):
        for side, k in ((0, -0.1), (0, -0.25), (1, -0.2)):
            images, points = case[:2], case[2:]
            camera = geometry(images[side])
            lens, pixels = Lens.of(camera, k), np.indices((camera.width, camera.height)).T
            sources = lens.straighten(pixels.reshape(-1, 2)).reshape(pixels.shape).astype(np.float32)
            images[side] = cv2.remap(images[side], sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            points[side] = lens.bend(points[side])
            attempt(f"{name}, {('visible', 'thermal')[side]} k = {k}", *images, *points)


def unrelated(footage):
    scenes = [case[:3] for case in unaligned(footage)] + list(middle_frames(footage))
    for step in (1, 3):
        for (first, visible, _), (second, _, thermal) in zip(scenes, scenes[step:] + scenes[:step], strict=True):
            attempt(f"{first} against {second}", visible, thermal)


def boards(footage):
    for number in range(1, 7):
        visible = cv2.imread(str(footage / f"circle-grid/visible/{number}.jpg"))
        thermal = cv2.imread(str(footage / f"circle-grid/thermal/{number}.png"), 0)
        began = time.process_time()
        try:
            pairs = match_board(visible, thermal, Board.parse("circles:6x4"))
            fit = fit_calibration(pairs, geometry(visible), geometry(thermal))
            outcome = f"{fit.description}; leave-one-out {fit.leave_one_out:.2f} px; {fit.verdict.finding}"
        except CalibrationError as error:
            outcome = str(error)
        print(f"view {number}: {outcome} {time.process_time() - began:.1f} s")


def warp_speed(_):
    thermal = np.random.default_rng(0).integers(0, 3000, (512, 640), np.uint16)
    for width, height in ((320, 240), (640, 480), (1920, 1080), (3840, 2160)):
        camera, scale = CameraGeometry(width, height), width / 640
        matrix = np.array([[scale, 0.02, 0], [-0.02, scale, height / 2 - 256 * scale], [1e-5, 0, 1]])
        for lens in (None, Lens.of(camera, -0.1)):
            aligner, times = Aligner(Calibration(matrix, camera, geometry(thermal), lens)), []
            for _ in range(30):
                began = time.perf_counter()
                aligner.warp(thermal)
                times.append(time.perf_counter() - began)
            print(f"warp 640x512 to {width}x{height}{' with a lens' if lens else ''}: {1e3 * np.median(times):.2f} ms")


def fit_speed(_):
    visible, thermal, random = CameraGeometry(1920, 1080), CameraGeometry(640, 360), np.random.default_rng(0)
    for count in (8, 60, 500, 5000):
        felt = random.uniform(0, (639, 359), (count, 2))
        pairs = point_pairs(random.normal(3 * felt, 1), felt)
        began = time.perf_counter()
        fit_calibration(pairs, visible, thermal)
        print(f"fit {count} pairs: {1e3 * (time.perf_counter() - began):.0f} ms")
    demo = DemoScene()
    felt = demo.calibration.thermal.grid(9)
    seen = project(resizing(6, 6), demo.calibration.to_visible(felt))
    attempt("auto at 4K", cv2.resize(demo.visible(0), None, fx=6, fy=6), demo.thermal(0), seen, felt)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    sections = {
        section.__name__: section
        for section in (clicks, barrel, auto, warps, wide_angle, unrelated, boards, warp_speed, fit_speed)
    }
    for section in sys.argv[2:] or sections:
        sections[section](Path(sys.argv[1]))
