"""What a form's files hold, for a person to check before anything is made."""

from msgspec import Struct, convert

from litscreen.engine import Engine
from litscreen.projects.matching import place_records
from litscreen.projects.searches import Searches, SearchFile, files_of
from litscreen.projects.submissions.form import Form, details_in, form_of
from litscreen.projects.submissions.uploads import Uploads
from litscreen.records.display import as_it_came
from litscreen.records.reading import read_files
from litscreen.records.record import FileKind
from litscreen.review.log import SearchDetails
from litscreen.store.log import load_history
from litscreen.store.projects import project_by_id
from litscreen.store.tables import Submission
from litscreen.store.tasks import load_records
from screeners.errors import ScreeningError


class FilePreview(Struct, frozen=True):
    name: str
    digest: str
    kind: FileKind
    stated: SearchDetails
    records: int
    remarks: list[str]
    notices: list[str]
    is_routine: bool = False
    """Its notices are only of what that database always writes."""

    @property
    def upload(self) -> str:
        """Its own name, or that of the archive that it came in."""
        return self.name.partition("/")[0]

    @property
    def suffix(self) -> str:
        """Of its fields in the form."""
        return f"-{self.digest}"

    def details(self, form: Form) -> SearchDetails:
        return details_in({**form_of(self.stated, self.suffix), **form}, self.suffix)


class Preview(Struct, frozen=True):
    files: list[FilePreview] = []
    problems: dict[str, str] = {}
    """By the upload's name. One that concerns them all has none."""
    publications: int = 0
    duplicates: int = 0
    doubtful: int = 0
    known: int = 0
    """Publications that the review has already."""
    known_files: list[str] = []

    @classmethod
    def of(cls, submission: Submission) -> "Preview":
        return convert(submission.preview, cls)


def preview_of(engine: Engine, searches: Searches, adds_to: int | None) -> Preview:
    known, known_files = 0, []
    if adds_to:
        key = project_by_id(engine.store, adds_to).key
        history = load_history(engine.store, key)
        existing = {task: as_it_came(r) for task, r in load_records(engine.store, key).items()}
        placed = place_records(history, existing, searches.records)
        known = len(searches.records) - sum(task is None for _, task in placed)
        known_files = [file.digest for file in searches.files if file.digest in history.files]
    return Preview(
        files=[*map(_file_preview, searches.files)],
        publications=len(searches.records),
        duplicates=searches.duplicates,
        doubtful=len(searches.deduplication.doubtful),
        known=known,
        known_files=known_files,
    )


def preview_of_faults(uploads: Uploads, error: ScreeningError) -> Preview:
    """Each file on its own, so that every fault shows at once and beside its file."""
    files: list[FilePreview] = []
    problems = {}
    for path in uploads.paths:
        try:
            files += map(_file_preview, files_of(read_files([path])))
        except ScreeningError as fault:
            problems[path.name] = uploads.without_folder(fault)
    return Preview(files, problems or {"": uploads.without_folder(error)})


def _file_preview(file: SearchFile) -> FilePreview:
    summary = file.summary
    return FilePreview(
        summary.file,
        file.digest,
        file.kind,
        file.stated,
        summary.records,
        summary.remarks,
        list(summary.notice_lines()),
        all(notice.is_routine for notice in summary.notices),
    )
