"""Run every check that can be run, so that one fault does not hide the others."""

from collections.abc import Iterable, Iterator

from litscreen.config import Config, variable
from litscreen.doctor import installation, jobs, project
from litscreen.doctor.finding import Finding, Section
from litscreen.engine import Engine, open_engine
from litscreen.store.projects import list_projects
from screeners.errors import ScreeningError

NO_TOKEN = Finding(
    "no-token",
    "litscreen has no token for Label Studio. It can score records, but cannot order the queue, "
    "repair missed decisions or check a project's settings.",
    f"Set {variable('label_studio_url')} and {variable('label_studio_token')}.",
    is_problem=False,
)


def examine(config: Config, project_id: int | None = None) -> list[Section]:
    """The installation, then one project or every project that litscreen knows."""
    try:
        engine = open_engine(config)
    except ScreeningError as error:
        return [Section("Store", (Finding("store", str(error)),))]
    label_studio = _collect(installation.check_label_studio(engine)) if engine.has_token else ()
    can_ask = engine.has_token and not any(item.code == "unchecked" for item in label_studio)
    return [
        Section("Backend", _collect(installation.check_backend(config), jobs.check_redis(config))),
        Section("Label Studio", label_studio if engine.has_token else (NO_TOKEN,)),
        *_examine_projects(engine, project_id, can_ask),
    ]


def _examine_projects(engine: Engine, project_id: int | None, can_ask: bool) -> Iterator[Section]:
    known = {stored.id: stored for stored in list_projects(engine.store)}
    for number in [project_id] if project_id else known:
        stored = known.get(number)
        checks: list[Iterable[Finding]] = [jobs.check_jobs(engine, stored)] if stored else []
        if can_ask:
            checks.append(project.check_project(engine, number))
        elif stored is None:
            checks.append(
                [Finding("unchecked", "It cannot be checked without Label Studio's API.")]
            )
        elif engine.has_token:
            continue
        else:
            checks.append(
                project.check_interface(
                    stored.label_config, stored.extra_params, stored.settings.choices
                )
            )
        title = f"Project {number}" + (f" ({stored.title})" if stored and stored.title else "")
        yield Section(title, _collect(*checks), number)


def _collect(*checks: Iterable[Finding]) -> tuple[Finding, ...]:
    """A check that cannot go on keeps what it found, and its error is a finding too."""
    findings = []
    for check in checks:
        try:
            for finding in check:
                findings.append(finding)
        except ScreeningError as error:
            findings.append(Finding("unchecked", str(error)))
    return tuple(findings)
