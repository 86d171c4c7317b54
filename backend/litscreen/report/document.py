"""The report as one HTML file that needs nothing else, and the files that go with it."""

from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path

from litscreen import __version__
from litscreen.records.writing import check_output
from litscreen.records.writing.atomic import replacing
from litscreen.report.audit import write_audit
from litscreen.report.automation import facts, plans_that_ran
from litscreen.report.curve import curve_svg
from litscreen.report.diagram import prisma_svg
from litscreen.report.methods import methods_text
from litscreen.report.rendering import templates
from litscreen.review.changes import changes_during_screening, rewordings
from litscreen.review.summary import Summary
from screeners.errors import ScreeningError


def report_html(summary: Summary) -> str:
    state = summary.state
    if not state.ranks_queue:
        raise ScreeningError(
            f"litscreen has not ranked project {state.project_id}, so it cannot report on it. "
            f"Run `litscreen connect {state.project_id}` first."
        )
    diagram = prisma_svg(summary.prisma)
    return templates.get_template("report.html").render(
        summary=summary,
        diagram=diagram,
        diagram_url=f"data:image/svg+xml;base64,{b64encode(diagram.encode()).decode()}",
        curve=curve_svg(summary),
        methods=methods_text(summary),
        automation=list(facts(state)),
        reader_plans=plans_that_ran(summary),
        changes=changes_during_screening(state),
        rewordings=rewordings(state),
        version=__version__,
        now=datetime.now(UTC),
    )


def report_paths(path: Path) -> tuple[Path, Path, Path]:
    """The report, and beside it the diagram and the audit file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ScreeningError(f"The report is a web page. End the name {path} in .html.")
    audit = path.with_name(f"{path.stem}-audit.csv")
    check_output(audit)
    return path, path.with_name(f"{path.stem}-prisma.svg"), audit


def write_report(summary: Summary, path: Path) -> None:
    """Write the three files of `report_paths`."""
    page, diagram, audit = report_paths(path)
    write_page(summary, page)
    write_diagram(summary, diagram)
    write_audit(summary.state, audit)


def write_page(summary: Summary, path: Path) -> None:
    _write(path, report_html(summary))


def write_diagram(summary: Summary, path: Path) -> None:
    _write(path, prisma_svg(summary.prisma))


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
