"""A chat model behind an OpenAI-compatible endpoint. The official client retries, with back-off."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any

import openai
from platformdirs import user_cache_path

from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.files import content_digest
from docmt.systems.chat.base import ChatModel, ChatRequest, Reply
from docmt.systems.settings import KEY_VARIABLE, ChatSettings

SHORTEST_SECRET = 8  # local servers take a dummy such as "none", which may well occur in a translation


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key and variable != KEY_VARIABLE:
        raise DocmtError("the environment variable that `key_variable` names is not set.")
    if not (key.isascii() and key.isprintable()):  # the HTTP library's own error would show it
        raise DocmtError(f"{variable}: the key holds a character that no key has.")
    return key


class ServedModel(ChatModel):
    def __init__(self, name: str, settings: ChatSettings) -> None:
        self._name, self._settings, self._key = name, settings, _read_key(settings.key_variable)
        self._cache = (settings.cache or user_cache_path("docmt") / "replies").expanduser()
        self._client = openai.OpenAI(
            base_url=settings.endpoint,
            api_key=self._key or "none",
            admin_api_key="",
            timeout=settings.timeout,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),  # to a place that the user did not name
        )
        # The client takes these from the user's OpenAI variables, which are not meant for every endpoint.
        self._client.organization = self._client.project = None
        self._client._custom_headers = {}

    def _without_key(self, text: str) -> str:
        """A server may repeat the key, above all a wrong one."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        settings = self._settings
        try:
            yield
        except openai.APITimeoutError:
            cause = f"no reply in {settings.timeout:g} seconds, on any of {settings.retries + 1} tries."
        except openai.APIConnectionError:
            cause = "cannot connect. Is the server running?"
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            cause = f"access was refused ({error.status_code}). Put a valid key in {settings.key_variable}."
        except openai.APIStatusError as error:
            said = " ".join(self._without_key(error.response.text).split())[:300]
            cause = f"the server answered {error.status_code}: {said or 'nothing more'}"
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            cause = "its reply is not in OpenAI's format. The address usually ends in /v1."
        else:
            return
        raise DocmtError(f"{settings.endpoint}: {cause}") from None

    @cached_property
    def _only_model(self) -> str | None:
        """A server of one model may answer to any name, so the name alone must not be the key of its replies."""
        with self._plain_errors():
            try:
                models = self._client.models.list().data or []
            except (openai.NotFoundError, openai.PermissionDeniedError, openai.BadRequestError):
                return None  # it need not list them
            return models[0].id if len(models) == 1 else None

    def identity(self, search: Search) -> object:
        return [self._settings.endpoint, self._name, self._only_model]

    def _request(self, question: ChatRequest) -> Reply:
        with self._plain_errors():
            messages: Any = question.messages
            fields = self._fields(question)
            [choice] = self._client.chat.completions.create(
                model=self._name, messages=messages, extra_body=fields
            ).choices
            refused = bool(choice.message.refusal) or choice.finish_reason == "content_filter"
            return Reply(
                self._without_key((choice.message.content or "").strip()), choice.finish_reason == "length", refused
            )

    def _fields(self, question: ChatRequest) -> dict[str, Any]:
        fields = {"temperature": 0, "max_tokens": question.max_tokens, **self._settings.request}
        return {name: value for name, value in fields.items() if value is not None}

    def _cached_request(self, digest: str, question: ChatRequest) -> Reply:
        path = self._cache / digest[:2] / f"{digest}.json"
        with suppress(FileNotFoundError, ValueError, TypeError):  # a job that was killed may have left half a file
            return Reply(**json.loads(path.read_bytes()))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # private, as the text may be
        reply = self._request(question)
        if any(reply):  # an empty one may be a passing fault of the server
            path.write_text(json.dumps(reply._asdict()), encoding="utf-8")
        return reply

    def reply(self, questions: Sequence[ChatRequest], search: Search) -> list[Reply]:
        digests = [content_digest([self.identity(search), one.messages, self._fields(one)]) for one in questions]
        distinct = dict(zip(digests, questions, strict=True))
        # Unlike an executor's threads, these do not hold up Ctrl-C or an error until every request has ended.
        with ThreadPool(self._settings.parallel) as pool:
            found = dict(pool.imap_unordered(lambda pair: (pair[0], self._cached_request(*pair)), distinct.items()))
        return [found[digest] for digest in digests]
