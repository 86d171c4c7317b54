"""Label Studio's HTTP API, with either kind of token."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from litscreen.config import variable
from litscreen.logs import without_credentials
from screeners.errors import ScreeningError

Json = dict[str, Any]
TIMEOUT = (5, 120)
"""Seconds to connect and to answer."""
BULK_TIMEOUT = (5, 1200)
"""Label Studio lists and imports a large project's predictions in minutes."""
PAGE_SIZE = 1000
PROJECT_FIELDS = (
    "id,created_at,created_by,title,label_config,expert_instruction,sampling,skip_queue,"
    "model_version,show_collab_predictions,evaluate_predictions_automatically,maximum_annotations,"
    "task_number,total_annotations_number,skipped_annotations_number,total_predictions_number"
)
"""Some of the others take a scan of every task."""
READ_AGAIN = Retry(
    total=3,
    connect=0,
    read=False,
    other=0,
    allowed_methods=["GET"],
    status_forcelist=[500],
    backoff_factor=0.1,
    raise_on_status=False,
    respect_retry_after_header=False,
)
"""Label Studio fails to list tasks if one of them is deleted meanwhile."""


class LabelStudioError(ScreeningError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """None if Label Studio did not answer."""


class LabelStudio:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self._token = token
        self._is_personal = token.count(".") == 2
        self._authorization = "" if self._is_personal else f"Token {token}"
        # Read once, since that takes longer than the rest of a request.
        self._environment = requests.Session().merge_environment_settings(url, {}, None, None, None)
        # On a kept connection, Label Studio's own server holds each reply back for 40 ms.
        self._kept = self._new_session() if url.startswith("https:") else None
        self._emails: dict[int, str] = {}

    def get(self, path: str, **params: Any) -> Any:
        return self.call("GET", path, params=params)

    def post(self, path: str, body: Any, **params: Any) -> Any:
        return self.call("POST", path, json=body, params=params)

    def patch(self, path: str, body: Any) -> Any:
        return self.call("PATCH", path, json=body)

    def delete(self, path: str) -> None:
        self.call("DELETE", path)

    def call(self, method: str, path: str, **options: Any) -> Any:
        if self._is_personal and not self._authorization:
            self._refresh()
        response = self._send(method, path, self._authorization, **options)
        if response.status_code == 401 and self._is_personal:
            self._refresh()
            response = self._send(method, path, self._authorization, **options)
        return self._body(self._checked(response, f"{method} {path}"))

    def project(self, project_id: int) -> Json:
        try:
            return self.get(f"/api/projects/{project_id}/", include=PROJECT_FIELDS)
        except LabelStudioError as error:
            if error.status == 404:
                message = f"Label Studio at {self.url} has no project {project_id}."
                raise LabelStudioError(message, 404) from None
            raise

    def projects(self, *fields: str) -> Iterator[Json]:
        page, more = 1, True
        while more:
            reply = self.get("/api/projects/", page=page, page_size=100, include=",".join(fields))
            yield from reply["results"]
            page, more = page + 1, bool(reply["next"])

    def list_tasks(
        self, project_id: int, include: str, filters: Sequence[Json], order: str, most: int
    ) -> tuple[list[Json], int]:
        """The first few that pass every filter, and how many do."""
        query = {"filters": {"conjunction": "and", "items": filters}, "ordering": [order]}
        reply = self.get(
            "/api/tasks/",
            project=project_id,
            page_size=most,
            fields="all",
            include=include,
            resolve_uri="false",
            query=json.dumps(query),
        )
        return reply["tasks"], reply["total"]

    def task_pages(self, project_id: int, include: str, *only: Json) -> Iterator[list[Json]]:
        """Pages follow the last id seen, so a deletion meanwhile cannot hide a task."""
        last_id = 0
        while True:
            filters = [*only, id_filter("greater", last_id)]
            tasks, total = self.list_tasks(project_id, include, filters, "tasks:id", PAGE_SIZE)
            yield tasks
            if not tasks or len(tasks) >= total:
                return
            last_id = tasks[-1]["id"]

    def count_tasks(self, project_id: int, *only: Json) -> int:
        return self.list_tasks(project_id, "id", only, "tasks:id", 1)[1]

    def act_on_tasks(self, project_id: int, action: str, ids: Sequence[int], **values: Any) -> None:
        """One of the table's actions. Sent with no ids, it would take every task."""
        for start in range(0, len(ids), PAGE_SIZE):
            chosen = {"all": False, "included": ids[start : start + PAGE_SIZE]}
            body = {"selectedItems": chosen, **values}
            self.post("/api/dm/actions", body, id=action, project=project_id)

    def require_community(self) -> None:
        if (edition := self.get("/api/version/").get("edition", "Community")) != "Community":
            raise ScreeningError(
                f"Label Studio at {self.url} is the {edition} edition, which imports records in "
                "the background. litscreen can run a review only in the Community edition."
            )

    def find_project(self, key: str) -> Json | None:
        """None if the project with this key has been deleted."""
        try:
            remote = self.project(int(key.partition(".")[0]))
        except LabelStudioError as error:
            if error.status != 404:
                raise
            return None
        return remote if project_key(remote) == key else None

    def email_of(self, user_id: int) -> str:
        if user_id not in self._emails:
            self.people_count()
        return self._emails.setdefault(user_id, f"user {user_id}")

    def people_count(self) -> int:
        users = self.get("/api/users/")
        self._emails.update({user["id"]: user["email"] for user in users})
        return len(users)

    def _refresh(self) -> None:
        response = self._send("POST", "/api/token/refresh/", None, json={"refresh": self._token})
        reply = self._body(self._checked(response, "the token"))
        self._authorization = f"Bearer {reply['access']}"

    def _new_session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = False  # Or a .netrc entry would replace the token.
        session.mount(self.url, HTTPAdapter(max_retries=READ_AGAIN))
        return session

    def _send(
        self, method: str, path: str, authorization: str | None, **options: Any
    ) -> requests.Response:
        # A redirect could carry the token to another address.
        options = {"timeout": TIMEOUT, "allow_redirects": False, **self._environment, **options}
        headers = {"Authorization": authorization}
        try:
            with nullcontext(self._kept) if self._kept else self._new_session() as session:
                return session.request(method, self.url + path, headers=headers, **options)
        except requests.RequestException as error:
            raise LabelStudioError(
                f"Label Studio does not answer at {self.url} ({type(error).__name__}). "
                f"Check that it is running and that {variable('label_studio_url')} is right."
            ) from None

    def _checked(self, response: requests.Response, action: str) -> requests.Response:
        status = response.status_code
        if status == 401:
            cure = (
                "It has expired or was revoked; make a new one"
                if self._is_personal
                else "Legacy tokens are switched off by default; use a personal access token"
            )
            raise LabelStudioError(
                f"Label Studio at {self.url} refused the token in "
                f"{variable('label_studio_token')}. {cure} under Account & Settings.",
                status,
            )
        if status >= 300:
            cause = without_credentials(_cause(response).replace(self._token, "<secret>"))
            raise LabelStudioError(f"Label Studio refused {action} ({status}): {cause}", status)
        return response

    def _body(self, response: requests.Response) -> Any:
        try:
            return response.json() if response.content else None
        except ValueError:
            raise LabelStudioError(f"{self.url} does not answer as Label Studio does.") from None


@contextmanager
def unless_deleted() -> Iterator[None]:
    """For a request about something that anyone may have deleted a moment ago."""
    try:
        yield
    except LabelStudioError as error:
        if error.status != 404:
            raise


def task_filter(column: str, operator: str, kind: str, value: Any) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}


def id_filter(operator: str, value: int | Sequence[int]) -> Json:
    return task_filter("id", operator, "Number", value)


def project_key(project: Json) -> str:
    """The name that Label Studio gives a project in `/setup` and `/predict`."""
    return f"{project['id']}.{int(datetime.fromisoformat(project['created_at']).timestamp())}"


def _cause(response: requests.Response) -> str:
    try:
        reply = response.json()
        return str(reply.get("validation_errors") or reply.get("detail") or reply)[:500]
    except (ValueError, AttributeError):
        return f"{response.reason}. Check that {variable('label_studio_url')} is its exact address."
