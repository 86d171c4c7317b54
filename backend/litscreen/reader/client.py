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
RETRIES = 4
MALFORMED = "Its answer was not in the form that was asked for."
_ABOUT_ONE_RECORD = (400, 413, 422)


@dataclass(frozen=True)
class Reply:
    reading: Reading | None
    tokens: int
    fault: str = ""


class Reader:
    """It retries a timeout, a rate limit and a server's error with backoff, and then raises."""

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
            max_retries=RETRIES,
            # A redirect would take the record to an address that nobody has agreed to.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def most_tokens(self, document: Document) -> int:
        """That one reply can cost. Hardly any text has a token for every two bytes."""
        asked = self.instructions + prompt.message(document)
        return len(asked.encode()) // 2 + MOST_ANSWER_TOKENS

    def read(self, document: Document) -> Reply:
        try:
            completion = self._ask(document)
            text = completion.choices[0].message.content or ""
            usage = completion.usage and completion.usage.total_tokens
        except openai.APIStatusError as error:
            if error.status_code not in _ABOUT_ONE_RECORD:
                raise ScreeningError(self._cause(error)) from None
            return Reply(None, 0, self._cause(error))
        except openai.APIConnectionError as error:
            how = "in time" if isinstance(error, openai.APITimeoutError) else "at all"
            raise ScreeningError(f"{self._config.reader_url} does not answer {how}.") from None
        except (AttributeError, IndexError, TypeError, ValueError):
            text, usage = "", None  # The client passes on whatever a server sends.
        reading = prompt.reading_in(text if isinstance(text, str) else "", self._criteria, document)
        if not isinstance(usage, int) or usage <= 0:
            usage = prompt.expected_tokens(self.instructions, self._criteria, [document])
        return Reply(reading, usage, "" if reading else MALFORMED)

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

    def _cause(self, error: openai.APIStatusError) -> str:
        status, url = error.status_code, self._config.reader_url
        if status in (401, 403):
            # Its own message may repeat part of the key.
            return f"{url} refused the key ({status}). The admin sets {variable('reader_key')}."
        if status == 429:
            return f"{url} has reached a rate limit or a quota (429)."
        body, key = error.body, self._config.reader_key
        said = str(body.get("message", "")) if isinstance(body, dict) else ""
        said = said.replace(key, "<key>") if key else said
        return f"{url} answered with {status}. {said[:300]}".strip()
