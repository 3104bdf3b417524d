import base64
import json
import re
import shutil

import cv2
import numpy as np
import pytest

from duotrack.cli.main import run
from duotrack.evaluation.attributes import read_attributes
from duotrack.evaluation.entrants import make_entrants
from duotrack.evaluation.peers import Peer
from tracker_core import Box

FRAMES = 12
BOXES = np.array([[20 + 2 * index, 24, 20, 24] for index in range(FRAMES)])


def picture(index):
    random = np.random.default_rng(0)
    image = cv2.blur(random.integers(0, 90, (72, 96), np.uint8), (3, 3))
    x, y, w, h = BOXES[index]
    image[y : y + h, x : x + w] = cv2.resize(random.integers(120, 255, (6, 5), np.uint8), (w, h))
    return image


def make_gtot(folder, *, frames=True):
    for camera in "vi":
        (folder / camera).mkdir(parents=True)
        np.savetxt(folder / f"groundTruth_{camera}.txt", np.hstack([BOXES[:, :2], BOXES[:, :2] + BOXES[:, 2:]]), "%d")
        for index in range(FRAMES * frames):
            (folder / camera / f"{index + 1}.png").write_bytes(cv2.imencode(".png", picture(index))[1])


def make_results(folder, **files):
    folder.mkdir()
    for name, boxes in files.items():
        np.savetxt(folder / f"{name}.txt", boxes)
    return folder


@pytest.fixture
def dataset(tmp_path):
    for name in ("walk", "night_walk"):
        make_gtot(tmp_path / "set" / name)
    (tmp_path / "set/attributes.csv").write_text("sequence;LI;OCC\nnight_walk;1;0\nwalk;0;0\n")
    return tmp_path / "set"


@pytest.fixture
def evaluate(capsys):
    def evaluate(*arguments, code=0):
        assert run(["evaluate", *map(str, arguments), "--json"]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out or "null"), printed.err

    return evaluate


def test_published_results_get_their_published_scores(shared, evaluate):
    gtot = shared / "published/GTOT"
    expected = {"GMMT": (93.6, 78.5), "JMMAC": (90.2, 73.2), "CAT": (88.9, 71.7)}
    scores, said = evaluate(gtot / "truth", *(f"--results={gtot / 'results' / name}" for name in expected))
    assert {name: (round(s["precision"], 1), round(s["success"], 1)) for name, s in scores.items()} == expected
    assert "GTOT protocol" in said


def test_a_run_survives_a_broken_sequence_resumes_and_reports(dataset, evaluate, tmp_path):
    make_gtot(dataset / "broken")
    (dataset / "broken/i/5.png").write_bytes(b"not a picture")
    arguments = dataset, "--tracker", "csr", "--tracker", "mil:thermal", "--overwrite", "--report", tmp_path / "report"
    scores, said = evaluate(*arguments, code=1)
    assert list(scores["csr"]["sequences"]) == ["night_walk", "walk"]
    assert scores["csr"]["success"] > 70
    assert list(scores["mil:thermal"]["sequences"]) == ["night_walk", "walk"]
    assert list(scores["csr"]["attributes"]) == ["LI"]
    assert "5.png is not a readable image" in scores["csr"]["failed"]["broken"]
    assert "5.png" in said.splitlines()[-1]
    assert "5.png" in (tmp_path / "report/report.html").read_text(encoding="utf-8")

    shutil.rmtree(dataset / "broken")
    again, said = evaluate(*arguments)
    assert "4 from an earlier run" in said
    assert again["csr"]["fps"] == scores["csr"]["fps"]

    files = tmp_path / "report/results/csr"
    assert np.loadtxt(files / "csr_walk.txt").shape == (FRAMES, 8)
    assert evaluate(dataset, "--results", files)[0]["csr"]["success"] == scores["csr"]["success"]


def test_a_wrong_row_count_and_a_missing_file_are_named(dataset, evaluate, tmp_path):
    folder = make_results(tmp_path / "theirs", A_walk=BOXES, A_night_walk=BOXES[:-1], B_night_walk=BOXES + 50)
    scores, said = evaluate(dataset, "--results", folder, code=1)
    assert (scores["A"]["precision"], scores["B"]["precision"]) == (100, 0)
    assert "A_night_walk.txt has 11 rows, but the labels of night_walk cover 12 frames" in said
    assert "no result file" in scores["B"]["failed"]["walk"]


@pytest.mark.parametrize("rows", [3, 21, 27])
def test_vtuav_results_may_cover_every_frame_or_the_labelled_ones(evaluate, tmp_path, rows):
    (tmp_path / "set/test_ST_001").mkdir(parents=True)
    make_results(tmp_path / "set/test_ST_001/car", rgb=BOXES[::5], ir=BOXES[::5])
    boxes = BOXES[::5] if rows == 3 else np.repeat(BOXES[::5], 10, axis=0)[:rows]
    scores, _ = evaluate(tmp_path / "set", "--results", make_results(tmp_path / "A", car=boxes))
    assert (scores["A"]["protocol"], scores["A"]["frames"], scores["A"]["success"]) == ("VTUAV", 3, 95.238)


def test_names_stay_text_in_the_report(dataset, evaluate, tmp_path):
    (dataset / "attributes.csv").write_text("sequence,<b>x</b>\nwalk,1\n")
    name = "_$x^$&amp"
    evaluate(
        dataset,
        "--results",
        make_results(tmp_path / name, walk=BOXES, night_walk=BOXES),
        "--overwrite",
        "--report",
        tmp_path,
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "http" not in re.sub('base64,[^"]+', "", page)
    assert "_$x^$&amp;amp [100.0]" in base64.b64decode(re.search('base64,([^"]+)', page)[1]).decode()


def test_other_result_files_are_not_overwritten(dataset, evaluate, tmp_path):
    theirs = make_results(tmp_path / "csr", csr_walk=BOXES) / "csr_walk.txt"
    assert "not written by duotrack" in evaluate(dataset, "--tracker", "csr", "-o", tmp_path, code=1)[1]
    assert np.array_equal(np.loadtxt(theirs), BOXES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tracker", "nope"], "no tracker named 'nope'"),
        (["--tracker", "csr:blend"], "visible or thermal"),
        (["--tracker", "nanotrack"], "--peer-weights"),
        (["--tracker", "mil", "--set", "colour=red"], "'colour'"),
        (["--tracker", "csr-ii", "--set", "weights=heavy"], "weights"),
    ],
)
def test_bad_arguments_get_one_line(dataset, evaluate, arguments, message):
    (line,) = evaluate(dataset, *arguments, code=1)[1].splitlines()
    assert message in line


def test_a_repeated_setting_is_swept_for_the_trackers_that_have_it():
    entrants = make_entrants(["csr-ii", "mil"], ["weights=0.2,0.8", "weights=0.8,0.2"], 0, None)
    assert [entrant.name for entrant in entrants] == ["csr-ii weights=0.2,0.8", "csr-ii weights=0.8,0.2", "mil"]
    assert entrants[0].identity() != entrants[1].identity()


def test_the_toolkits_attribute_files_are_read(tmp_path):
    files = {
        "a/attr_txt/SequencesName.txt": "walk\r\nRun\r\n",
        "a/attr_txt/LI.txt": "0\r\n1\r\n",
        "b/Attributes_order.txt": "NO, LI",
        "b/AttriSeqsTxt/Run.txt": "0,1",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert read_attributes(tmp_path / "a") == read_attributes(tmp_path / "b/testingset") == {"LI": {"run"}}


def test_nanotrack_follows_sixteen_bit_thermal(shared):
    peer = Peer("nanotrack", shared / "peers/nanotrack", seed=0)
    frames = [picture(index).astype(np.uint16) + 29000 for index in range(FRAMES)]
    peer.start(None, frames[0], Box(*BOXES[0]), 0)
    results = [peer.update(None, frame, 0) for frame in frames[1:]]
    assert results[-1].box.centre == pytest.approx(Box(*BOXES[-1]).centre, abs=4)


def test_images_rewritten_in_place_are_run_anew(dataset, evaluate):
    arguments = dataset / "walk", "-j", "1"
    before, _ = evaluate(*arguments)
    assert "earlier run" in evaluate(*arguments)[1]
    for path in dataset.glob("walk/?/*.png"):
        path.write_bytes(cv2.imencode(".png", cv2.imread(str(path))[:, ::-1])[1])
    after, said = evaluate(*arguments)
    assert "earlier run" not in said and after["collaborative"]["success"] != before["collaborative"]["success"]
