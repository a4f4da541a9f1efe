"""Choosing a checkpoint by a metric on dev or by a suite, in place of the dev loss."""

from copy import deepcopy
from dataclasses import replace

import torch

from docmt.corpus.jsonl import read_documents
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.evaluation.metrics.standard import load_metrics, measure
from docmt.evaluation.probe import score_suite
from docmt.evaluation.run import beside_references, ignores_case
from docmt.evaluation.suites.contrastive import judge
from docmt.evaluation.suites.readers import PUBLIC, load_suite
from docmt.files import content_digest, file_digest
from docmt.models.folder import TrainedModel
from docmt.training.parallel import ProcessGroup
from docmt.training.settings import BY_LOSS, Run, ValidationSettings
from docmt.translation.splits import translate_split

# Not the system's own search, so that changing that retrains nothing.
GREEDY = Search(beam=1, precision="fp32", overlap=0)


class CheckpointSelector:
    """Scores checkpoints. It reads its files at the start, so that a mistake shows before the first validation."""

    def __init__(self, name: str, settings: ValidationSettings, subject: TrainedModel) -> None:
        if name in PUBLIC:
            raise DocmtError(f"select_by: {name} is a published test set.")
        if not (path := settings.suite or settings.dev):
            raise DocmtError(f"`select_by: {name}` needs --judging, with the `dev` documents or a `suite`.")
        self._name, self._settings, self._subject = name, settings, subject
        language = subject.target_text.language
        self._suite = load_suite(name, path, subject.source_text.language, language) if settings.suite else None
        self._documents = [] if self._suite else list(read_documents(path))
        self._added = load_metrics([name] * (not self._suite), language, settings.scoring, str(subject.model.device))
        self.higher_is_better = all(metric.higher_is_better for metric in self._added.values())
        scoring = settings.scoring.model_dump(mode="json", exclude_defaults=True)
        self.digest = content_digest([file_digest(path), scoring, *(one.signature() for one in self._added.values())])

    def _dev_score(self, trained: TrainedModel) -> float:
        text, documents, tokenized = trained.target_text, self._documents, self._settings.tokenized
        outputs = translate_split(trained, GREEDY, [document.source for document in documents], tokenized)
        outputs = [{**output, "tokenized": [None] * len(output["tokenized"])} for output in outputs]
        translation = replace(beside_references(outputs, documents, text, tokenized), name="the dev set")
        chosen = {"metrics": [self._name], "added": self._added, "lowercase_words": ignores_case(text)}
        [scores] = measure([translation], text.language, self._settings.scoring, **chosen)  # type: ignore[arg-type]
        return scores[self._name].value

    def measure(self, group: ProcessGroup) -> float:
        """The model's score. It is measured on a copy, so that the search's cached weights are freed afterwards."""
        trained = replace(self._subject, model=deepcopy(self._subject.model).eval())
        if self._suite:
            value = judge(self._suite, score_suite(trained, self._suite))[0]["accuracy"]
        else:
            value = self._dev_score(trained)
        # Every process measures, so that none waits long, but all must act on the same number.
        return group.total(
            torch.tensor(value * group.is_rank_zero, dtype=torch.float64, device=trained.model.device)
        ).item()


def selector_for(run: Run, settings: ValidationSettings, subject: TrainedModel) -> CheckpointSelector | None:
    if run.schedule.select_by == BY_LOSS or not run.schedule.updates:
        return None
    if run.noise:
        raise DocmtError("select_by: pre-training translates nothing, so only its loss can choose.")
    return CheckpointSelector(run.schedule.select_by, settings, subject)
