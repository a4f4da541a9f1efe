"""How to name a translator that docmt does not train. Imports no torch, since the config holds these."""

import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from docmt.settings import Settings

KEY_VARIABLE = "DOCMT_API_KEY"  # not OPENAI_API_KEY, which would send one provider's key to any other
_OPERATIONAL = {"key_variable", "parallel", "timeout", "retries", "cache"}  # these change no translation
_SERVED_ONLY = {"request", *_OPERATIONAL}


# These two checks never repeat the value, since it may be a key in the wrong place.
def _check_endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("expected an address such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"the address may hold no password and no query. Put the key in {KEY_VARIABLE}")
    return url.rstrip("/")


def _check_variable(name: str) -> str:
    if not re.fullmatch("[A-Z][A-Z0-9_]*", name):
        raise ValueError("expected the name of an environment variable, such as OPENAI_API_KEY, and not the key")
    return name


class ChatSettings(Settings):
    endpoint: Annotated[str, AfterValidator(_check_endpoint)] | None = None  # without one, the model runs here
    prompt: Path | None = None  # a Jinja template
    whole_document: bool = False
    max_tokens: PositiveInt | None = None  # of a reply; default: by the length of the sentence
    request: dict[str, JsonValue] = Field(default_factory=dict)  # further fields of each request; null drops one
    key_variable: Annotated[str, AfterValidator(_check_variable)] = KEY_VARIABLE
    parallel: PositiveInt = 8
    timeout: PositiveFloat = 120  # seconds
    retries: NonNegativeInt = 5
    cache: Path | None = None  # default: the user's cache folder

    @model_validator(mode="after")
    def _check_served(self) -> Self:
        if not self.endpoint and (unused := sorted(_SERVED_ONLY & self.changed.keys())):
            raise ValueError(f"`{unused[0]}` is for a served model, so it needs an `endpoint`")
        if fixed := sorted({"model", "messages", "stream"} & self.request.keys()):
            raise ValueError(f"docmt sets the `{fixed[0]}` of a request itself")
        return self

    @property
    def changed(self) -> dict[str, Any]:
        """The chat settings that differ from their defaults."""
        return self.model_dump(mode="json", include=set(ChatSettings.model_fields), exclude_defaults=True)

    def identity(self) -> dict[str, Any]:
        """The settings that decide the translations, but for the prompt, which is known by its content."""
        return {key: value for key, value in self.changed.items() if key not in (*_OPERATIONAL, "prompt")}


class TranslatorSettings(ChatSettings):
    """A model folder, a published translator or a chat model. A name alone is short for `model`."""

    model: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given
