"""The conversation that asks for one sentence's translation.

Each earlier sentence is a message of the user, with its translation as the model's reply. A model then sees both its
context and the form that its answer should take.
"""

from collections.abc import Sequence
from typing import Any

import jinja2
import langcodes
from jinja2.meta import find_undeclared_variables
from jinja2.sandbox import ImmutableSandboxedEnvironment

from docmt.errors import DocmtError, suggest
from docmt.systems.chat.base import Messages
from docmt.systems.settings import ChatSettings
from docmt.text.languages import normalise_language, without_tag

DEFAULT_TEMPLATE = """\
{% if document %}
This is a document in {{ source_language }}, which you will translate sentence by sentence:

{{ document }}

{% endif %}
Translate from {{ source_language }} to {{ target_language }}.
{{ source_language }}: {{ sentence }}
{{ target_language }}:
"""
VARIABLES = ("sentence", "source_language", "target_language", "document")


def language_name(code: str) -> str:
    """In English, with any region or script: `pt-BR` gives "Portuguese (Brazil)"."""
    normalise_language(code)  # refuses an unknown one
    return langcodes.Language.get(without_tag(code)).display_name()


class Prompt:
    def __init__(self, settings: ChatSettings, source_language: str, target_language: str) -> None:
        self.source_language, self.target_language = source_language, target_language
        self.names = {"source_language": language_name(source_language)}
        self.names["target_language"] = language_name(target_language)
        self._place = str(settings.prompt or "The prompt")
        environment = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)
        try:
            self.text = settings.prompt.read_text(encoding="utf-8-sig") if settings.prompt else DEFAULT_TEMPLATE
            used = find_undeclared_variables(environment.parse(self.text))
            self._template = environment.from_string(self.text)
        except UnicodeDecodeError:
            raise DocmtError(f"{self._place}: not UTF-8 text. Save it as UTF-8.") from None
        except jinja2.TemplateSyntaxError as error:
            raise DocmtError(f"{self._place}, line {error.lineno}: not a Jinja template: {error.message}") from None
        if unknown := sorted(used - {*VARIABLES, "system"}):
            raise DocmtError(f"{self._place}: unknown variable {unknown[0]!r}. {suggest(unknown[0], VARIABLES)}")
        for needed in ("sentence", "document") if settings.whole_document else ("sentence",):
            if needed not in used:
                raise DocmtError(f"{self._place}: it lacks {{{{ {needed} }}}}, so the model would never see that.")

    def _render(self, sentence: str, document: str) -> Any:
        """The rendered template. It prints as its text, and has the variables that it set as attributes."""
        try:
            return self._template.make_module({**self.names, "sentence": sentence, "document": document})
        except Exception as error:  # the user's template can raise anything
            raise DocmtError(f"{self._place}: {error}") from None

    def messages(
        self,
        sentence: str,
        context: Sequence[tuple[str, str]] = (),
        document: Sequence[str] = (),
        instructions: Sequence[str] = (),
    ) -> Messages:
        """`context` has earlier sentences with their translations, and `instructions` open the last message."""
        first, *others = [*(source for source, _ in context), sentence]
        opening = self._render(first, "\n".join(document))
        *earlier, last = [str(one).strip() for one in (opening, *(self._render(text, "") for text in others))]
        system = str(getattr(opening, "system", "")).strip()
        messages = [{"role": "system", "content": system}] if system else []
        for asked, (_, translation) in zip(earlier, context, strict=True):
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": translation}]
        return [*messages, {"role": "user", "content": "\n".join([*instructions, last])}]
