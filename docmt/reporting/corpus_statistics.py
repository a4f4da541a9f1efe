"""What the `statistics` jobs counted, and what a reader of any score must know about the data behind it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from docmt.files import read_record

OVERLAPS = {"in_train": "training data", "in_monolingual": "pre-training data", "in_dev": "dev set"}

Record = dict[str, Any]


def _read_existing(paths: Mapping[str, Path], kind: str) -> dict[str, Record]:
    return {name: read_record(path, kind) for name, path in paths.items() if path.is_file()}


class CorpusStatistics:
    def __init__(self, folder: Path, own_corpora: Mapping[str, Sequence[str]]) -> None:
        """`own_corpora` has every task, with the corpora that its systems name in their own `train`."""
        self._folder, self._own_corpora = folder, own_corpora
        self.tasks = _read_existing({task: folder / f"statistics/{task}.json" for task in own_corpora}, "statistics")

    def own(self, task: str) -> dict[str, Record]:
        paths = {name: self._folder / f"statistics/{task}/with/{name}.json" for name in self._own_corpora[task]}
        return _read_existing(paths, "statistics")

    def synthetic(self, task: str) -> dict[str, Record]:
        """The fate of the monolingual sentences, for each of those corpora that was made by translation."""
        paths = {name: self._folder / f"synthetic/{task}/{name}/pairs/counts.json" for name in self._own_corpora[task]}
        return _read_existing(paths, "synthetic")

    def generated_note(self, tasks: list[str]) -> list[str]:
        generated = [task for task in tasks if self.tasks.get(task, {}).get("generated")]
        if not generated:
            return []
        return [f"The corpus of {', '.join(generated)} is generated: these are not scores on real text."]

    def _overlap_notes(self, task: str) -> list[str]:
        """For each dev or test set that has any, how many of its sentences also occur in other data."""
        statistics, own, notes = self.tasks[task], self.own(task), []
        for split, counts in statistics.get("overlap", {}).items():
            found = {place: counts.get(key) for key, place in OVERLAPS.items()}
            if "mono" not in statistics.get("splits", {}) and counts.get("in_monolingual") == counts.get("in_train"):
                del found[OVERLAPS["in_monolingual"]]  # the training data stands in for it
            found |= {f"corpus {name}": one["overlap"].get(split, {}).get("in_train") for name, one in own.items()}
            if places := " and ".join(f"{count:,} in the {place}" for place, count in found.items() if count):
                cause = " The generated grammar is small, so sentences recur; documents do not."
                note = f"Overlap: of the {counts['sentences']:,} sentences of {task} {split}, there are {places}."
                notes.append(note + (cause if statistics.get("generated") else ""))
        return notes

    def notes(self, tasks: list[str]) -> list[str]:
        overlaps = [note for task in tasks if task in self.tasks for note in self._overlap_notes(task)]
        return self.generated_note(tasks) + overlaps
