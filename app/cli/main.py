"""The entry point: finds the subcommand, and turns any failure into one line."""

import gc
import importlib
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from types import ModuleType

import click

from duotrack.cli.stopping import STOP_SIGNALS

_COMMANDS = ("view", "track", "record", "cameras", "calibrate", "export", "evaluate")
_INTERRUPTED = 130


def load(name: str) -> ModuleType:
    """What libraries create as they load is never garbage, and searching it for some slows the start and each pause."""
    if name not in sys.modules:
        gc.disable()
        try:
            importlib.import_module(name)
        finally:
            gc.freeze()
            gc.enable()
    return sys.modules[name]


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, so `track` never loads Qt."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = load(f"duotrack.cli.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="duotrack")
@click.pass_context
def cli(context: click.Context) -> None:
    """Follow a target through a visible and a thermal camera at once. With no command, opens the window."""
    if context.invoked_subcommand is None:
        load("duotrack.gui.application").run_window()


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    # OpenCV prints its own complaints about input that is reported properly here.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        # On Windows click would expand "$" and "%", and so alter passwords.
        return cli.main(arguments, prog_name="duotrack", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort:
        return _INTERRUPTED
    except Exception as error:
        from duotrack.model.messages import explain, hide_passwords

        usage = isinstance(error, click.ClickException)
        click.echo(f"duotrack: {explain(error, arguments)}", err=True)
        if os.environ.get("DUOTRACK_DEBUG"):
            click.echo(hide_passwords(traceback.format_exc(), arguments), err=True)
        return 2 if usage else 1


def main() -> None:
    # No matrix here is large enough to share out, and idle BLAS threads spin against the cameras and the window.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in STOP_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # As with Ctrl-C, what is half written is then cleared away.
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    sys.exit(run())
