"""Pairing a file's rows with a test set's sentences, and noticing output that was made for another set."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from docmt.errors import DocmtError

WINDOW = 20  # sentences; fewer say too little about whether two texts belong together


class RowKey(NamedTuple):
    """What a file says about which sentence a row holds. None is what it does not say."""

    document: str | None = None
    id: str | None = None
    source: str | None = None
    place: str = ""  # for messages


def _bare(source: str) -> str:
    """Letters and digits only, so that a source still matches after another tool has tokenised it."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", html.unescape(source)).casefold())


def _columns(rows: Sequence[RowKey]) -> dict[str, list[str]]:
    """The fields that every row has."""
    columns = {field: [getattr(row, field) for row in rows] for field in ("document", "id", "source")}
    found = {field: values for field, values in columns.items() if None not in values}
    return found | ({"source": list(map(_bare, found["source"]))} if "source" in found else {})


def _places(keys: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places


def _is_shuffled(ids: Sequence[str]) -> bool:
    """Whether these ids differ only in their numbers, and are out of order. Repeated ones restart in each document."""
    if len({re.sub(r"\d{1,9}", "0", one) for one in ids}) > 1 or len(set(ids)) < len(ids):
        return False
    numbers = [list(map(int, re.findall(r"\d{1,9}", one))) for one in ids]
    return numbers != sorted(numbers) and not re.search(r"\d{10}", ids[0])  # so long a number is a hash


def row_order(rows: Sequence[RowKey], texts: Sequence[Hashable], wanted: Sequence[RowKey], name: str) -> list[int]:
    """For each sentence of the set called `name`, the row that translates it. `texts` are the rows' translations.

    Sources decide where both sides have them, and else the sentences' ids. The other fields tell repeated ones apart.
    """
    ours, theirs = _columns(rows), _columns(wanted)
    shared = [field for field in ours if field in theirs]
    in_place = list(range(len(rows)))
    if not {"id", "source"} & set(shared) and "id" in ours and _is_shuffled(ours["id"]):
        raise DocmtError(
            f"{rows[0].place}: the rows are not in the order of their ids, and {name} has no ids to pair them by. "
            "Sort them, or give the sources of both sides (--src FILE)."
        )
    if not shared:
        return in_place
    *others, main = shared
    for helpers in (others, others[1:], others[:1], []):
        own_keys, keys = (list(zip(*(side[f] for f in (*helpers, main)), strict=True)) for side in (ours, theirs))
        if own_keys == keys:
            return in_place
        if sorted(own_keys) == sorted(keys):
            places = _places(own_keys)
            # A document's rows are taken to be in order, if nothing else is known of them.
            for group in places.values() if main != "document" else ():
                if len({texts[place] for place in group}) > 1:
                    raise DocmtError(
                        f"{rows[group[1]].place}: the rows are in another order than {name}, and this {main} is "
                        "repeated with another translation. Sort them alike, or give both sides unique ids."
                    )
            return [places[key].pop(0) for key in keys]
    if main == "document":  # the two sides name their documents differently
        return in_place
    left = Counter(theirs[main])
    for row, value in zip(rows, ours[main], strict=True):
        left[value] -= 1
        if left[value] < 0:
            raise DocmtError(
                f"{row.place}: {name} has no sentence left with the {main} {getattr(row, main)[:60]!r}. "
                "Was this file made for another set?"
            )
    raise AssertionError("equal sets of keys were paired above")


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _trigrams(text: str) -> set[str]:
    text = text.casefold()
    return {text[n : n + 3] for n in range(len(text))}


def goes_both_ways(outputs: Sequence[str], references: Sequence[str], sources: Sequence[str]) -> bool:
    """Whether a good share of the output rewords the source, and another translates it.

    So it is with a conversation in two languages, once a corpus reader has turned its rows into one direction.
    """
    forward = backward = 0
    for output, reference, source in zip(outputs, references, sources, strict=True):
        own = _trigrams(output)
        to_reference, to_source = _overlap(own, _trigrams(reference)), _overlap(own, _trigrams(source))
        forward += to_reference > max(0.3, 3 * to_source)
        backward += 1 > to_source > max(0.3, 3 * to_reference)
    return min(forward, backward) >= max(WINDOW / 2, len(outputs) / 8)


BOTH_WAYS = (
    "many of its sentences are in the source's language, as in a conversation that goes both ways. A corpus has one "
    "direction, so score such output with `docmt score --ref TABLE`, which takes each direction on its own rows."
)


def unrelated_stretch(outputs: Sequence[str], references: Sequence[str], sources: Sequence[str] | None) -> int | None:
    """The number of the first sentence of a stretch of output that does not translate its sentences, if there is one.

    Even a poor translation is long where its source is long, or is more like its own reference than like the
    neighbouring ones. A stretch is unrelated if it shows neither sign.
    """
    kept = [place for place, pair in enumerate(zip(outputs, references, strict=True)) if all(pair)]
    if len(kept) < WINDOW:
        return None
    own, true = ([_trigrams(side[place]) for place in kept] for side in (outputs, references))
    likeness = np.array([[_overlap(one, true[(n + k) % len(kept)]) for k in (0, -1, 1)] for n, one in enumerate(own)])
    is_closest = likeness[:, 0] > likeness[:, 1:].max(axis=1)
    sides = (outputs, references, sources or references)
    lengths = np.log1p([[len(side[place]) for place in kept] for side in sides])
    for start in range(len(kept) - WINDOW + 1):
        window = slice(start, start + WINDOW)
        if is_closest[window].mean() > 0.4 or not np.ptp(lengths[:, window], axis=1).all():  # by chance, a third are
            continue
        if np.corrcoef(lengths[:, window])[0, 1:].max() < 0.3:
            return kept[start] + 1
    return None
