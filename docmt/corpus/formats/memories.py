"""Translation memories and localisation files: TMX, XLIFF and gettext catalogues."""

import gettext
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from docmt.corpus.formats.base import InputFile, Passage
from docmt.corpus.formats.columns import is_document_label
from docmt.corpus.formats.languages import (
    closest_labels,
    direction,
    fits_target,
    language_code,
    other_languages,
    same_language,
)
from docmt.corpus.formats.pairs import Pair, gather, report
from docmt.corpus.formats.xml import elements, local_name
from docmt.corpus.lines import clean_sentence

PO_BATCH_LINES = 2000
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec", "cp"}  # markup of the original file, not text
_CODE_ATTRIBUTES = {"ctype", "type", "subType", "equiv", "equiv-text", "hex"}
_BREAK = re.compile(
    r"^(x-|xlf:)?(html-)?(lb|pb|cb|br|tab|line-?break|000[9ABCD])$|</?(w:)?(br|hr|p|li|td|div|tab)\b|\\(n|t|line|par|tab)\b|^\s+$",
    re.IGNORECASE,
)
_SPACES = re.compile(r"[ \t\r\n]+")


_plural_rule = lru_cache(gettext.c2py)  # it accepts only arithmetic on n


class _Unit(NamedTuple):
    """A translation unit. A fuzzy one is marked as needing review."""

    pair: Pair
    languages: tuple[str | None, str | None] = (None, None)
    fuzzy: bool = False


def _passages(file: InputFile, entries: Iterable[_Unit]) -> Iterator[Passage]:
    return gather(file, _translated(file, entries))


def _translated(file: InputFile, entries: Iterable[_Unit]) -> Iterator[Pair]:
    counts: Counter[str] = Counter()
    foreign, kept = None, False
    for pair, languages, fuzzy in entries:
        way = direction(file, *languages)
        if not way:
            counts["entries in other languages were left out"] += 1
            foreign = foreign or other_languages(file, " to ".join(filter(None, languages)), pair.line)
        elif not all(pair.sentences):
            counts["untranslated entries were left out"] += 1
        elif fuzzy:
            counts["fuzzy entries were left out"] += 1
        else:
            kept = True
            yield pair._replace(sentences=pair.sentences[::way])
    if foreign and not kept:
        raise foreign
    report(file, counts)


def _is_break(code: Any) -> bool:
    """Whether an inline code stands for a line break or a tab, by its attributes or by the markup that it holds."""
    clues = [code.text or "", *(value for name, value in code.attrib.items() if name in _CODE_ATTRIBUTES)]
    if reference := code.get("dataRef"):  # XLIFF 2 keeps the markup with the unit
        data = (one for unit in code.iterancestors("{*}unit") for one in unit.iter("{*}data"))
        clues += ["".join(one.itertext()) for one in data if one.get("id") == reference]
    return any(map(_BREAK.search, clues))


def _words(element: Any) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += [" " * _is_break(child) if local_name(child) in _CODES else _words(child), child.tail or ""]
    return "".join(parts)


def _sentence(element: Any) -> str:
    return "" if element is None else clean_sentence(_SPACES.sub(" ", _words(element)))


def _variant(file: InputFile, line: int, labels: list[str], wanted: str | None, given: str | int | None) -> str | None:
    """Choose one of a TMX unit's language labels: the one `given` in `columns`, or the closest to `wanted`."""
    if given:
        found = [label for label in labels if label.lower().replace("_", "-") == str(given).lower().replace("_", "-")]
    else:
        found = [labels[place] for place in closest_labels(labels, wanted)] if wanted else labels
    if len(found) > 1:
        raise file.error(
            line,
            f"it is ambiguous which of {', '.join(found)} is meant. Give the languages "
            "(--source-language, --target-language), or name the variants in `columns`.",
        )
    return found[0] if found else None


def _tmx_entries(file: InputFile) -> Iterator[_Unit]:
    columns, declared = file.columns, None
    seen: set[str] = set()
    paired = False
    for number, unit in enumerate(elements(file, "header", "tu"), 1):
        if local_name(unit) == "header":
            declared = unit.get("srclang") if language_code(unit.get("srclang")) else None
            continue
        line = unit.sourceline
        versions = {(one.get(_XML_LANG) or one.get("lang", "")): one for one in unit.iterchildren("{*}tuv")}
        seen.update(versions)
        wanted = file.language or (None if same_language(declared, file.target_language) else declared)
        others = [label for label in versions if wanted or not same_language(label, file.target_language)]
        is_for_target = file.role in ("reference", "output") and not file.language
        source = (
            others[0]
            if is_for_target and not wanted and others
            else _variant(file, line, others, wanted, columns.source)
        )
        rest = [label for label in versions if label != source and (columns.target or fits_target(file, label))]
        if file.language and not (file.target_language or columns.target):
            labels = [source]
        else:
            labels = [source, _variant(file, line, rest, file.target_language, next(iter(columns.target), None))]
        paired = paired or all(labels)
        sentences = [_sentence(versions[label].find("{*}seg")) if label else "" for label in labels]
        document = _tmx_document(unit, columns.document)
        yield _Unit(Pair(line, sentences, document, 0 if document else number))
    if seen and not paired:
        raise other_languages(file, ", ".join(sorted(seen)), 1)


def _tmx_document(unit: Any, given: str | int | None) -> str | None:
    for prop in unit.iter("{*}prop"):
        kind = prop.get("type", "")
        if (
            kind.lower() == str(given).lower()
            if given
            else is_document_label(re.sub("(?i)^(x-|txt::|att::)", "", kind))
        ):
            return _sentence(prop) or None
    return None


def read_tmx(file: InputFile) -> Iterator[Passage]:
    """The standard has no documents, but many tools name a unit's file in a <prop>."""
    return _passages(file, _tmx_entries(file))


def _xliff_segments(unit: Any) -> Iterator[tuple[Any, Any, str]]:
    """Each source with its target and state. Version 1 may mark sentences inside a unit; version 2 always does."""
    for segment in unit.iterchildren("{*}segment"):
        yield segment.find("{*}source"), segment.find("{*}target"), segment.get("state", "")
    if local_name(unit) == "trans-unit":
        target = unit.find("{*}target")
        state = "" if target is None or unit.get("approved") == "yes" else target.get("state", "")
        marks = {mark.get("mid"): mark for mark in unit.iterfind("{*}target//{*}mrk[@mtype='seg']")}
        if marks and (sources := unit.findall("{*}seg-source//{*}mrk[@mtype='seg']")):
            yield from ((source, marks.get(source.get("mid")), state) for source in sources)
        else:
            yield unit.find("{*}source"), target, state


def _xliff_entries(file: InputFile) -> Iterator[_Unit]:
    for unit in elements(file, "trans-unit", "unit"):
        outer = list(unit.iterancestors())
        parent = next((one for one in outer if local_name(one) == "file"), None)
        if parent is None:
            raise file.error(unit.sourceline, "this unit is outside any <file>, so it is not XLIFF.")
        languages = (
            parent.get("source-language") or outer[-1].get("srcLang"),
            parent.get("target-language") or outer[-1].get("trgLang"),
        )
        is_text = next(filter(None, (one.get("translate") for one in (unit, *outer))), "yes") != "no"
        name = parent.get("original") or parent.get("id")
        for source, target, state in _xliff_segments(unit):
            pair = Pair(unit.sourceline, [_sentence(source), _sentence(target) if is_text else ""], name)
            yield _Unit(pair, languages, state.startswith(("new", "needs-", "initial")))


def read_xliff(file: InputFile) -> Iterator[Passage]:
    return _passages(file, _xliff_entries(file))


def _po_batches(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Yield batches of whole entries, each with the number of lines before it, since polib cannot stream."""
    before, after_translation = 0, False
    batch: list[str] = []
    for number, line in enumerate(file.as_declared(r"Content-Type:[^\n]*charset=([\w-]+)").lines(), 1):
        if line.startswith(("msg", '"')) and (line.count('"') < 2 or not line.endswith('"')):
            raise file.error(number, "this string is not closed at the line's end.")  # polib lets it pass
        if line.startswith(("#", "msg")):
            if after_translation and len(batch) >= PO_BATCH_LINES and not line.startswith("msgstr"):
                yield before, batch
                before, batch = number - 1, []
            after_translation = line.startswith("msgstr")
        batch.append(line)
    yield before, batch


def _singular_form(file: InputFile, header: dict[str, str], line: int) -> int:
    """The number of the plural form for one thing. In Arabic it is 1, because form 0 is for none."""
    rule = re.search(r"\bplural\s*=([^;]*)", header.get("Plural-Forms", ""))
    try:
        return _plural_rule(rule[1])(1) if rule else 0
    except (ValueError, ZeroDivisionError):
        raise file.error(line, "this entry has plural forms, but the header's Plural-Forms is not valid.") from None


def _po_entries(file: InputFile) -> Iterator[_Unit]:
    import polib

    document = None
    header: dict[str, str] = {}
    for before, lines in _po_batches(file):
        try:  # the final line ends keep polib from taking the string for a file name
            catalogue = polib.pofile("\n".join(lines) + "\n\n", encoding="utf-8")
        except OSError as error:
            place = re.search(r"line (\d+)", str(error))
            raise file.error(before + int(place[1] if place else 1), "not the syntax of a gettext catalogue.") from None
        header = header or catalogue.metadata
        target = header.get("Language")
        # A catalogue seldom names its source. To read it backwards, that must be gettext's usual one.
        is_forwards = not target or same_language(target, file.target_language)
        languages = header.get("X-Source-Language") or (None if is_forwards else "en"), target
        for entry in catalogue:
            if not entry.obsolete and entry.msgid:
                line, translation = before + (entry.linenum or 1), entry.msgstr
                if any(entry.msgstr_plural.values()):
                    translation = entry.msgstr_plural.get(_singular_form(file, header, line), "")
                document = entry.occurrences[0][0] if entry.occurrences else document
                sentences = list(map(clean_sentence, (entry.msgid, translation)))
                yield _Unit(Pair(line, sentences, document), languages, entry.fuzzy)


def read_po(file: InputFile) -> Iterator[Passage]:
    """A document is a run of entries from one file. Of an entry with plurals, the form for one thing is read."""
    return _passages(file, _po_entries(file))
