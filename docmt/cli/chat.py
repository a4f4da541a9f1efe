"""The parts of `docmt translate` that are about chat models, and about conversations in two languages."""

import argparse
import logging
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.errors import DocmtError

if TYPE_CHECKING:
    from docmt.decoding.settings import Search
    from docmt.systems.base import System
    from docmt.systems.opening import Loaded
    from docmt.translation.conversations import ConversationTable
    from docmt.translation.settings import Handling

log = logging.getLogger(__name__)


def add_chat_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("chat models and conversations").add_argument
    add("--endpoint", metavar="URL", help="an OpenAI-compatible server of the model. Any key is in DOCMT_API_KEY")
    add("--prompt", metavar="FILE", help="a Jinja template to use in place of docmt's prompt")
    add("--whole-document", action="store_true", help="show a chat model the whole source document")
    add("--chat-settings", default="{}", metavar="YAML", help="more, such as {parallel: 16}; in braces, or a file")
    add("--reverse-model", metavar="MODEL", help="for a conversation's turns in the target language (default: model)")


def _load(arguments: argparse.Namespace, search: "Search", name: str, way: int = 1) -> "Loaded":
    from docmt.settings import parse_yaml, read_yaml, validate
    from docmt.systems.opening import load
    from docmt.systems.settings import TranslatorSettings

    text = arguments.chat_settings
    given = parse_yaml(text, "--chat-settings") if text.lstrip().startswith("{") else read_yaml(Path(text))
    flags = {key: value for key in ("endpoint", "prompt", "whole_document") if (value := getattr(arguments, key))}
    settings = validate(TranslatorSettings, {**given, **flags, "model": name}, "translate")
    if not settings.endpoint:
        from docmt.nn.device import tune_process

        tune_process(arguments.threads)
    device = "cpu" if search.needs_cpu and arguments.device == "auto" else arguments.device
    source, target = (arguments.source_language, arguments.target_language)[::way]
    return load(settings, source, target, device, arguments.model_class)


def load_system(arguments: argparse.Namespace, search: "Search") -> "System":
    """The system that the command's arguments name, of any kind."""
    from docmt.systems.opening import as_system

    return as_system(_load(arguments, search, arguments.model), search)


def _conversation_systems(arguments: argparse.Namespace, search: "Search", ways: set[int]) -> "dict[int, System]":
    from docmt.systems.chat.system import ChatTranslator
    from docmt.systems.opening import as_system

    loaded = {1: _load(arguments, search, arguments.model)}
    if -1 in ways and isinstance(loaded[1], ChatTranslator) and not arguments.reverse_model:
        loaded[-1] = loaded[1].reversed()
    elif -1 in ways:
        try:
            loaded[-1] = _load(arguments, search, arguments.reverse_model or arguments.model, -1)
        except DocmtError as error:
            raise DocmtError(f"{error} Some turns go the other way: give --reverse-model for them.") from None
    systems = {}
    for way, one in loaded.items():
        reads_all = isinstance(one, ChatTranslator) and arguments.context is None
        systems[way] = as_system(one, search.model_copy(update={"context": sys.maxsize}) if reads_all else search)
    return systems


def _read_table(arguments: argparse.Namespace) -> "ConversationTable | None":
    from docmt.corpus.containers import disk_file
    from docmt.translation.conversations import read_conversations

    if arguments.format or len(arguments.file) > 1 or not Path(arguments.file[0]).is_file():
        return None
    languages = arguments.source_language, arguments.target_language
    return read_conversations(disk_file(arguments.file[0]), arguments.encoding, *languages)


def translate_if_conversation(arguments: argparse.Namespace, search: "Search", handling: "Handling") -> bool:
    """If the command's one file is a table of conversations, translate it and return True."""
    from tqdm import tqdm

    from docmt.translation.conversations import translate_conversations
    from docmt.translation.files import strict_error
    from docmt.translation.output import check_output, writing

    if (table := _read_table(arguments)) is None:
        if arguments.reverse_model:
            raise DocmtError("--reverse-model is for one CSV or TSV file whose rows name their own languages.")
        return False
    source, output = Path(arguments.file[0]), None if arguments.output in (None, "-") else Path(arguments.output)
    if output:
        output = output / source.name if output.is_dir() or arguments.output.endswith("/") else output
        check_output(output, source)
    systems = _conversation_systems(arguments, search, {turn.way for turn in table.turns})
    with (
        writing(output) if output else nullcontext((sys.stdout.write, None)) as (write, _),
        tqdm(total=len(table.turns), unit=" turns", disable=None, leave=False) as bar,
    ):
        result = translate_conversations(table, systems, handling, bar.update)
        write(result.text)
    for finding in result.findings:
        log.warning("%s, %s", source, finding)
    if result.findings and arguments.strict:
        raise strict_error(len(result.findings))
    return True
