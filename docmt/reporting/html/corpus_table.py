"""The report's table of a task's corpora: their sizes, their overlap, and what was dropped from them."""

from collections.abc import Mapping

from docmt.reporting.corpus_statistics import CorpusStatistics
from docmt.reporting.tables.table import MISSING, Table, TableCell

SIZES = {
    "documents": "Documents",
    "sentences": "Sentences",
    "source_words": "Source words",
    "target_words": "Target words",
}
OVERLAPS = {"in_train": "In train", "in_monolingual": "In monolingual"}


def _row(name: str, sizes: Mapping[str, int], overlap: Mapping[str, int]) -> list[TableCell]:
    texts = [f"{sizes[key]:,}" if sizes.get(key) else MISSING for key in SIZES]
    for key in OVERLAPS:
        known = overlap.get("sentences") and overlap.get(key) is not None
        texts.append(f"{overlap[key]:,} ({overlap[key] / overlap['sentences']:.1%})" if known else MISSING)
    return [TableCell(text) for text in (name, *texts)]


def _counts_note(opening: str, counts: Mapping[str, int]) -> list[str]:
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items() if count)
    return [f"{opening}: {reasons}."] if reasons else []


def corpus_table(corpora: CorpusStatistics, task: str) -> Table:
    statistics, own, synthetic = corpora.tasks[task], corpora.own(task), corpora.synthetic(task)
    overlaps = statistics.get("overlap", {})
    rows = [_row(split, sizes, overlaps.get(split, {})) for split, sizes in statistics.get("splits", {}).items()]
    own_rows = [_row(name, record["splits"]["train"], {}) for name, record in own.items()]

    notes = corpora.generated_note([task])
    notes.append("The last two columns count sentences that also occur in the task's training and pre-training data.")
    notes += _counts_note("Dropped from training", statistics.get("dropped", {}))
    notes += _counts_note("Dropped from pre-training", statistics.get("dropped_monolingual", {}))
    for name, record in own.items():
        if counts := synthetic.get(name):
            notes += _counts_note(f"Not translated for {name}, of {counts['read']:,} sentences", counts["left_out"])
            notes += _counts_note(f"Rejected for {name}, of {counts['translated']:,} translations", counts["dropped"])
        notes += _counts_note(f"Dropped from {name}", record["dropped"])
    headings = [("", heading) for heading in ("Split", *SIZES.values(), *OVERLAPS.values())]
    return Table(task, headings, [group for group in (rows, own_rows) if group], notes=notes)
