"""A real Label Studio, and its API as an admin or a reviewer uses it."""

import secrets
import shutil
from functools import cached_property

import requests
from filelock import FileLock
from platformdirs import user_cache_path

from litscreen.demo.label_studio import LabelStudioService, find_label_studio
from litscreen.demo.service import free_port

TIMEOUT = 180


def migrated_folder():
    """Label Studio's first start takes a minute, so it is done once and its folder is copied."""
    installed = next(find_label_studio().parents[1].glob("lib/*/*/label_studio-*.dist-info"))
    folder = user_cache_path("litscreen-tests", ensure_exists=True) / installed.stem
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            draft = LabelStudioService(folder.with_name("draft"), free_port())
            try:
                draft.start()
            finally:
                draft.stop()
            draft.log.unlink()
            draft.folder.rename(folder)
    return folder


def choices(name, *values):
    return {
        "from_name": name,
        "to_name": "abstract",
        "type": "choices",
        "value": {"choices": list(values)},
    }


def decision_result(choice, reasons=(), note="", final=None):
    """An annotation's result in litscreen's own interface. `final` is that box's wording."""
    result = [choices("decision", choice)]
    if reasons:
        result.append(choices("reason", *reasons))
    if final:
        result.append(choices("final", final))
    if note:
        value = {"text": [note]}
        result.append(
            {"from_name": "note", "to_name": "abstract", "type": "textarea", "value": value}
        )
    return result


class User:
    """One Label Studio account. The verbs return the reply's JSON and fail on an error status."""

    def __init__(self, url, email, password, token):
        self.url, self.email, self.password, self.token = url, email, password, token

    def request(self, method, path, **options):
        headers = {"Authorization": f"Token {self.token}"}
        return requests.request(
            method, self.url + path, headers=headers, timeout=TIMEOUT, **options
        )

    def _json(self, method, path, body=None, params=None):
        reply = self.request(method, path, json=body, params=params)
        assert reply.ok, f"{method} {path}: {reply.status_code} {reply.text[:2000]}"
        return reply.json() if reply.content else None

    def get(self, path, **params):
        return self._json("GET", path, params=params)

    def post(self, path, body=None, **params):
        return self._json("POST", path, {} if body is None else body, params)

    def patch(self, path, body):
        return self._json("PATCH", path, body)

    def delete(self, path):
        return self._json("DELETE", path)

    def tasks(self, project):
        """Every task, with its annotations and predictions."""
        return self.get("/api/tasks/", project=project, page_size=1_000_000, fields="all")["tasks"]

    def predictions(self, project):
        return self.get("/api/predictions/", project=project)

    def queue(self, project):
        """Ids of all ranked tasks, decided ones too, in the order that Label Studio serves them."""
        version = self.get(f"/api/projects/{project}/")["model_version"]
        rows = [row for row in self.predictions(project) if row["model_version"] == version]
        return [row["task"] for row in sorted(rows, key=lambda row: row["score"])]

    def next_task(self, project):
        """What "Label All Tasks" shows next, or None when nothing is left for this user."""
        params = {"id": "next_task", "project": project}
        reply = self.request("POST", "/api/dm/actions", params=params, json={})
        if reply.status_code == 404:
            return None
        assert reply.ok, f"next task: {reply.status_code} {reply.text[:2000]}"
        return reply.json()

    def annotate(self, task_id, result, **fields):
        return self.post(f"/api/tasks/{task_id}/annotations/", {"result": result, **fields})

    def decide(self, task_id, choice, **details):
        return self.annotate(task_id, decision_result(choice, **details))

    def skip(self, task_id):
        return self.annotate(task_id, [], was_cancelled=True)

    def edit(self, annotation_id, choice, **details):
        result = decision_result(choice, **details)
        return self.patch(f"/api/annotations/{annotation_id}/", {"result": result})

    def undo(self, annotation_id):
        self.delete(f"/api/annotations/{annotation_id}/")

    def start_training(self, project):
        [backend] = self.get("/api/ml/", project=project)
        self.post(f"/api/ml/{backend['id']}/train")


class LabelStudio(LabelStudioService):
    """Not started yet. `settings` are Label Studio's, without their prefix."""

    def __init__(self, folder, settings=None):
        shutil.copytree(migrated_folder(), folder, dirs_exist_ok=True)
        super().__init__(folder, free_port(), settings)
        self.token = self.account.token
        self.admin = User(self.url, self.account.email, self.account.password, self.token)

    @cached_property
    def personal_token(self):
        """The admin's personal access token. Label Studio hands out only one."""
        return self.admin.post("/api/token/")["token"]

    def new_reviewer(self):
        """Sign another person up through the invitation link."""
        email, password = f"reviewer-{secrets.token_hex(4)}@example.org", secrets.token_hex(8)
        invitation = f"{self.url}/user/signup/?token={self.admin.get('/api/invite')['token']}"
        with requests.Session() as browser:
            browser.get(invitation, timeout=TIMEOUT)
            form = {"email": email, "password": password, "how_find_us": "Other"}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            browser.post(invitation, data=form, timeout=TIMEOUT).raise_for_status()
            token = browser.get(f"{self.url}/api/current-user/token", timeout=TIMEOUT)
        return User(self.url, email, password, token.json()["token"])
