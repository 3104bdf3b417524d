"""`duotrack cameras`."""

from pathlib import Path

import click

from duotrack.capture.drivers.magnity_sdk import load_sdk
from duotrack.capture.drivers.registry import find_cameras
from duotrack.storage.user.settings import update_settings


@click.command()
@click.option(
    "--magnity-sdk",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="Remember where the Magnity SDK's library is.",
)
def command(magnity_sdk: Path | None) -> None:
    """List the cameras attached."""
    if magnity_sdk:
        load_sdk(magnity_sdk)
        update_settings(magnity_sdk=magnity_sdk)
    lines = [f"{camera.address:24} {camera.name}" for camera in find_cameras()]
    click.echo("\n".join(lines) or "No cameras found. Network cameras are not listed: give their rtsp:// address.")
