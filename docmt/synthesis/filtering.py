"""From the translated shards to a parallel corpus, without the pairs that would teach mistakes."""

import heapq
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.errors import DocmtError
from docmt.files import atomic_folder, read_record, write_record
from docmt.synthesis import selection
from docmt.synthesis.held_out import HeldOutSentences, runs_between
from docmt.synthesis.settings import DOCUMENTS
from docmt.synthesis.translation import TranslatedDocument, read_translated

log = logging.getLogger(__name__)

MARKER = "counts.json"
# The checks let this pass in English, since it may be what the source says. Here a doubtful pair is better lost.
_MAY_REFUSE = re.compile(r"\bI(?: can(?:not|['’]t)|(?: am|['’]m) unable to) (?:help|assist|comply) with th(?:at|is)\.")


def _good_pairs(
    documents: Iterable[TranslatedDocument], backward: bool, held_out: HeldOutSentences, dropped: Counter[str]
) -> Iterator[Document]:
    """`held_out` is in the language of the translations, which may happen to be a test sentence."""
    for number, original, translation, problems in documents:
        reasons = {place: "held_out" for place, line in enumerate(translation) if line in held_out}
        reasons |= {place: "reply" for place, line in enumerate(translation) if _MAY_REFUSE.search(line)}
        reasons |= {place: problem for place, problem in enumerate(problems) if problem}
        dropped.update(reasons.values())
        source, target = (translation, original) if backward else (original, translation)
        for run in runs_between(range(len(original)), reasons):
            if len(run) == 1 < len(original):
                dropped["left_alone"] += 1
            else:
                kept = slice(run[0], run[-1] + 1)
                yield Document(f"{number}.{run[0] + 1}", source[kept], [target[kept]])


def filter_pairs(
    selected: Path, shards: Sequence[Path], backward: bool, held_out: HeldOutSentences, output: Path
) -> None:
    """Write the corpus in its own order, whatever the number of shards, and count every sentence's fate."""
    record = read_record(selected / selection.MARKER, "selection")
    if len(set(shards)) != record["shards"]:
        raise DocmtError(f"{selected}: give the translation of each of its {record['shards']} shards once.")
    before = Counter(record["sentences"])
    read, after = before.pop("read"), Counter[str]()
    translated = read - before.total()
    merged = heapq.merge(*map(read_translated, shards), key=attrgetter("number"))
    with atomic_folder(output, MARKER) as folder:
        write_documents(folder / DOCUMENTS, _good_pairs(merged, backward, held_out, after))
        kept = translated - after.total()
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in after.most_common())
        if not kept:
            raise DocmtError(f"Every translation was dropped ({reasons}). See {shards[0]} for what the system wrote.")
        counts = {"read": read, "left_out": +before, "translated": translated, "dropped": after, "kept": kept}
        write_record(folder / MARKER, "synthetic", counts)
    if after:
        log.warning(f"Dropped {after.total():,} of {translated:,} translated sentences ({reasons}).")
