"""Installed, duotrack leaves a user's own `app` and `resources` alone."""

import os
import shutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_demo_tracks_beside_the_users_own_modules(pytestconfig, tmp_path, route):
    if not shutil.which("git"):
        pytest.skip("needs git")

    def call(*command, **options):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout

    source, site, mine = tmp_path / "source", tmp_path / "site", tmp_path / "mine"
    unwanted = shutil.ignore_patterns(".*", "build", "docs", "tests", "*.egg-info", "__pycache__")
    shutil.copytree(pytestconfig.rootpath, source, ignore=unwanted)
    pip, offline = (sys.executable, "-m", "pip", "--quiet"), ("--no-deps", "--no-build-isolation", "--no-index")
    if route == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", tmp_path, source)
        (wanted,) = tmp_path.glob("*.whl")
    else:
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm all"):
            call("git", *command.split(), cwd=source)
        wanted = f"git+{source.as_uri()}"
    call(*pip, "install", *offline, "--no-compile", "--target", site, wanted)
    installed = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert installed == {"bin", "calibration", "duotrack", "duotrack_resources", "tracker_core"}
    for name in (
        "duotrack/py.typed",
        "tracker_core/py.typed",
        "duotrack_resources/alarm.wav",
        "duotrack/evaluation/report.html.jinja",
    ):
        assert (site / name).is_file()

    (mine / "resources").mkdir(parents=True)
    (mine / "resources/icons.py").write_text("OWNER = 'me'")
    (mine / "app.py").write_text("OWNER = 'me'")
    shutil.rmtree(site / "tracker_core")  # The one in the repository is compiled already.
    options = {"cwd": mine, "env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (mine, site)))}}
    call(
        sys.executable,
        site / "bin/duotrack",
        "track",
        "demo:visible",
        "demo:thermal",
        "--frames",
        "5",
        "-o",
        "log.csv",
        **options,
    )
    assert (mine / "log.csv").read_text().count("tracking") == 5
    script = "import app, resources.icons as icons, duotrack; print(app.OWNER, icons.OWNER, duotrack.__file__)"
    assert call(sys.executable, "-c", script, **options).startswith(f"me me {site}")
