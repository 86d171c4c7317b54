"""Ask a server with OpenAI's API about one record."""

from dataclasses import dataclass
from typing import Any

import openai

from litscreen.config import Config, variable
from litscreen.reader import prompt
from litscreen.review.reader import Reading
from screeners.errors import ScreeningError
from screeners.interface import Document

MOST_ANSWER_TOKENS = 3000
"""With room for a model that reasons first."""
MALFORMED = "Its answer was not in the form that was asked for."
_ABOUT_ONE_RECORD = (400, 403, 413, 422)
"""Hosted services give 403 for a text that their moderation refuses."""


@dataclass(frozen=True)
class Reply:
    reading: Reading | None
    tokens: int = 0
    fault: str = ""
    retry_after: float | None = None
    """Seconds that the server asks for, or 0, if the fault may pass."""
    may_be_the_records: bool = True


class Reader:
    """It raises where no record can be read, and leaves retries to whoever counts the tokens."""

    def __init__(self, config: Config, instructions: str, criteria: int) -> None:
        self.instructions, self._criteria, self._config = instructions, criteria, config
        self._limits: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_ANSWER_TOKENS}
        self._client = openai.OpenAI(
            base_url=config.reader_url,
            # Left empty, these would come from the user's own OpenAI settings.
            api_key=config.reader_key or "none",
            organization="",
            project="",
            timeout=config.reader_timeout,
            max_retries=0,
            # A redirect would take the record to an address that nobody has agreed to.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def most_tokens(self, document: Document) -> int:
        """That one reply can cost. Hardly any text has a token for every two bytes."""
        asked = self.instructions + prompt.message(document)
        return len(asked.encode()) // 2 + MOST_ANSWER_TOKENS

    def read(self, document: Document) -> Reply:
        url = self._config.reader_url
        expected = prompt.expected_tokens(self.instructions, self._criteria, [document])
        try:
            completion = self._ask(document)
            text = completion.choices[0].message.content or ""
            usage = completion.usage and completion.usage.total_tokens
        except openai.APIStatusError as error:
            return self._refusal(error)
        except openai.APITimeoutError:
            # The server may finish the answer, and charge for it.
            return Reply(None, expected, f"{url} does not answer in time.", 0)
        except openai.APIConnectionError:
            return Reply(None, 0, f"{url} does not answer.", 0, may_be_the_records=False)
        except (AttributeError, IndexError, TypeError, ValueError):
            text, usage = "", None  # The client passes on whatever a server sends.
        reading = prompt.reading_in(text if isinstance(text, str) else "", self._criteria, document)
        tokens = usage if isinstance(usage, int) and usage > 0 else expected
        return Reply(reading, tokens, "" if reading else MALFORMED)

    def close(self) -> None:
        self._client.close()

    def _ask(self, document: Document) -> Any:
        form = {"name": "checklist", "strict": True, "schema": prompt.schema(self._criteria)}
        request: dict[str, Any] = {
            "model": self._config.reader_model,
            "messages": [
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": prompt.message(document)},
            ],
            "response_format": {"type": "json_schema", "json_schema": form},
        }
        limits = self._limits
        try:
            return self._client.chat.completions.create(**request, **limits)
        except openai.BadRequestError as error:
            if error.param not in limits or "max_tokens" not in limits:
                raise
        # OpenAI's reasoning models refuse both, and Ollama knows only those.
        self._limits = {"max_completion_tokens": MOST_ANSWER_TOKENS}
        return self._client.chat.completions.create(**request, **self._limits)

    def _refusal(self, error: openai.APIStatusError) -> Reply:
        status, cause = error.status_code, self._cause(error)
        if status in _ABOUT_ONE_RECORD:
            return Reply(None, 0, cause)
        if status < 500 and status not in (408, 429):
            raise ScreeningError(cause) from None
        asked = error.response.headers.get("Retry-After", "")
        return Reply(None, 0, cause, int(asked) if asked.isdecimal() else 0, status != 429)

    def _cause(self, error: openai.APIStatusError) -> str:
        status, url = error.status_code, self._config.reader_url
        # The server's own message for these may repeat part of the key.
        if status == 401:
            return f"{url} refused the key (401). The admin sets {variable('reader_key')}."
        if status == 403:
            return f"{url} refused the key or the record's text (403)."
        if status == 429:
            return f"{url} has reached a rate limit or a quota (429)."
        body, key = error.body, self._config.reader_key
        said = str(body.get("message", "") if isinstance(body, dict) else body or "")
        said = said.replace(key, "<key>") if key else said
        return f"{url} answered with {status}. {said[:300]}".strip()
