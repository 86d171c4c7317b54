"""`litscreen doctor`."""

import json
import sys
from dataclasses import asdict

import click


@click.command("doctor")
@click.argument("project_id", metavar="[PROJECT]", type=click.IntRange(min=1), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor_command(project_id: int | None, as_json: bool) -> None:
    """Say what is misconfigured, and how to fix it.

    Checks the installation and every project, or only PROJECT. It changes nothing in Label
    Studio, and exits with 1 if it finds a problem.
    """
    from litscreen.config import Config
    from litscreen.doctor import examine

    sections = examine(Config.from_environment(), project_id)
    problems = sum(finding.is_problem for section in sections for finding in section.findings)
    if as_json:
        click.echo(json.dumps([asdict(section) for section in sections], indent=2))
    else:
        for section in sections:
            click.echo(f"{section.title}:{'' if section.findings else ' in order.'}")
            for finding in section.findings:
                _paragraph("Problem:" if finding.is_problem else "Note:", finding.what)
                if finding.cure:
                    _paragraph("  Cure:", finding.cure)
        click.echo(f"\nProblems found: {problems or 'none'}.")
    sys.exit(1 if problems else 0)


def _paragraph(label: str, text: str) -> None:
    click.echo(f"  {label:<9}{text}")
