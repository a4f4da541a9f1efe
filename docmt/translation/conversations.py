"""Conversations in two languages, as in WMT's chat task: a table whose rows each name their own direction.

A turn's context is the conversation so far, all in the turn's direction: where the other side spoke, the translation
stands as the source, and what was really said as its translation.
"""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from docmt.corpus.containers import File
from docmt.corpus.formats.base import InputFile
from docmt.corpus.formats.columns import choose_columns
from docmt.corpus.formats.delimited import split_rows
from docmt.corpus.formats.languages import direction
from docmt.errors import DocmtError
from docmt.systems.base import Progress, System
from docmt.text.languages import without_tag
from docmt.translation.files import TranslatedText
from docmt.translation.findings import Finding
from docmt.translation.pipeline import translate_documents
from docmt.translation.settings import Handling

OUTPUT_COLUMN = "hypothesis"


class Turn(NamedTuple):
    line: int
    conversation: str
    text: str
    way: int  # 1 from the source language to the target language, and -1 back


@dataclass(frozen=True)
class ConversationTable:
    header: list[str]
    rows: list[list[str]]
    separator: str
    turns: list[Turn]  # one for each row

    def write(self, translations: list[str]) -> str:
        """The table with one more column."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator="\n")
        writer.writerow([*self.header, OUTPUT_COLUMN])
        writer.writerows([*row, translation] for row, translation in zip(self.rows, translations, strict=True))
        return text.getvalue()


def read_conversations(
    data: File, encoding: str | None, source_language: str | None, target_language: str | None
) -> ConversationTable | None:
    """None if this is no CSV or TSV file with a column for each row's two languages."""
    languages = [code and without_tag(code) for code in (source_language, target_language)]
    file = InputFile(data, encoding, languages[0], languages[1], role="source")
    if file.suffix not in (".csv", ".tsv"):
        return None
    separator = max(",;\t", key=file.opening().strip().partition("\n")[0].count)
    rows = ((line, cells) for line, cells in split_rows(file, separator) if any(cells))
    try:
        line, header = next(rows)
        roles = choose_columns(file, header, line)
    except (StopIteration, DocmtError):
        return None
    if not roles.languages:
        return None
    if not all(languages):
        raise DocmtError(f"{file.name}: name its two languages, with --source-language and --target-language.")
    if OUTPUT_COLUMN in map(str.casefold, header):
        raise file.error(line, f"it has a column {OUTPUT_COLUMN!r} already, which the translation would take.")
    table, conversation = ConversationTable(header, [], separator, []), ""
    for line, cells in rows:
        if len(cells) != len(header):
            raise file.error(line, f"has {len(cells)} column(s), where the table has {len(header)}.")
        labels = [cells[place] for place in roles.languages]
        if not all(labels) or not (way := direction(replace(file, any_variety=True), *labels)):
            raise file.error(line, f"this turn is from {labels[0]!r} to {labels[1]!r}, which was not asked for.")
        if roles.document is not None:
            conversation = cells[roles.document] or conversation
        table.rows.append(cells)
        table.turns.append(Turn(line, conversation, cells[roles.sentences[0]], way))
    return table


def translate_conversations(
    table: ConversationTable, systems: Mapping[int, System], handling: Handling, progress: Progress = int
) -> TranslatedText:
    """`systems` has one for each `way` that a turn takes. Conversations go side by side."""
    conversations: dict[str, list[Turn]] = {}
    for turn in table.turns:
        conversations.setdefault(turn.conversation, []).append(turn)
    speeches = [[list(run) for _, run in groupby(turns, lambda turn: turn.way)] for turns in conversations.values()]
    done: dict[Turn, str] = {}
    findings: list[Finding] = []

    def context(speech: list[Turn]) -> list[tuple[str, str]]:
        first = speech[0]
        earlier = [turn for turn in conversations[first.conversation] if turn.line < first.line and done[turn]]
        return [(turn.text, done[turn]) if turn.way == first.way else (done[turn], turn.text) for turn in earlier]

    for step in zip_longest(*speeches):
        for way, system in systems.items():
            waiting = [speech for speech in step if speech and speech[0].way == way]
            contexts = list(map(context, waiting))
            documents = [
                [*(source for source, _ in pairs), *(turn.text for turn in speech)]
                for pairs, speech in zip(contexts, waiting, strict=True)
            ]
            given = [[translation for _, translation in pairs] for pairs in contexts]
            for speech, results in zip(waiting, translate_documents(system, documents, handling, given), strict=True):
                for turn, result in zip(speech, results[-len(speech) :], strict=True):
                    done[turn] = result.text
                    findings += [replace(finding, line=turn.line) for finding in result.findings]
                progress(len(speech))
    text = table.write([done[turn] for turn in table.turns])
    return TranslatedText(text, sorted(findings, key=lambda finding: finding.line))
