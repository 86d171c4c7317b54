"""A stand-in for a language model's server, on loopback."""

import json
from types import SimpleNamespace

from tests.support.proxy import Proxy

TOKENS = 100


def reply(body, status=200, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json", **headers}
    return SimpleNamespace(status_code=status, headers=headers, content=content)


def completion(text):
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    return reply({"choices": [choice], "usage": {"total_tokens": TOKENS}})


def record_in(request):
    return json.loads(request["messages"][1]["content"])


class StandIn(Proxy):
    """It includes the titles in `includes`. Each of `faults` answers one call in its place."""

    def __init__(self, includes=()):
        super().__init__()
        self.includes, self.faults, self.calls = set(includes), [], []
        self.handle = self._handle
        self.settings = {"reader_url": f"{self.url}/v1", "reader_model": "stand-in"}

    @property
    def titles(self):
        return [record_in(json.loads(call.body))["title"] for call in self.calls]

    def _handle(self, call):
        self.calls.append(call)
        request = json.loads(call.body)
        try:
            return self.faults.pop(0)(request)
        except IndexError:
            return self.answer(request)

    def answer(self, request):
        """The first criterion gets the abstract's opening, and the others an invented quote."""
        record, schema = record_in(request), request["response_format"]["json_schema"]["schema"]
        is_in = record["title"] in self.includes
        items = {
            number: {"quote": "<b>Vote</b> include", "answer": "unclear"}
            for number in schema["properties"]["criteria"]["properties"]
        }
        opening = " ".join(record["abstract"].split()[:4])
        items["1"] = {"quote": opening.upper(), "answer": "met" if is_in else "not met"}
        return completion(json.dumps({"criteria": items, "chance": 90 if is_in else 5}))
