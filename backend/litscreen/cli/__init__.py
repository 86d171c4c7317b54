"""The `litscreen` command. Commands import their work when they run, so `--help` stays quick."""

from importlib import import_module
from typing import Any

import click

from litscreen import __version__
from screeners.errors import OUT_OF_MEMORY, ScreeningError, is_out_of_memory

COMMANDS = {
    "demo": ["demo"],
    "server": ["serve", "worker", "link", "admin-token"],
    "projects": ["create", "add", "connect", "disconnect", "set"],
    "doctor": ["doctor"],
    "progress": ["status", "pilot", "check", "stop", "full-text", "report"],
    "export": ["export"],
    "reader": ["reader"],
    "finetune": ["finetune", "versions"],
    "ranking": ["rank"],
    "simulate": ["simulate"],
    "files": ["convert", "dedupe"],
    "pico": ["pico"],
    "train": ["train"],
    "evaluate": ["evaluate"],
}
"""Module of this package -> its commands. `admin-token` is the function `admin_token_command`."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in COMMANDS.items():
            if cmd_name in names:
                attribute = f"{cmd_name.replace('-', '_')}_command"
                return getattr(import_module(f"{__name__}.{module}"), attribute)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if is_out_of_memory(error):
                raise click.ClickException(OUT_OF_MEMORY) from None
            if isinstance(error, ScreeningError | OSError):
                raise click.ClickException(str(error)) from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Screen titles and abstracts for a systematic review, likeliest includes first."""
