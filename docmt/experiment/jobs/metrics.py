"""What a metric's scores depend on, both when it scores a test set and when it chooses a checkpoint."""

from pathlib import Path
from typing import Any

from docmt.evaluation.metrics.base import Metric
from docmt.evaluation.metrics.statistics import STANDARD_METRICS
from docmt.evaluation.settings import Scoring
from docmt.experiment.freshness.user_code import source_files
from docmt.experiment.jobs.common import as_inputs


class MetricInputs:
    """Of one added metric. With no name, or a standard metric's, it stands for all the standard ones."""

    def __init__(self, scoring: Scoring, name: str | None = None) -> None:
        self._scoring, self._name = scoring, None if name in STANDARD_METRICS else name

    def settings(self) -> dict[str, Any]:
        """The part of the config's `scoring` that applies."""
        if self._name:
            own = self._scoring.metrics[self._name]
            return {"metrics": {self._name: own.model_dump(mode="json", exclude_defaults=True)}}
        return self._scoring.model_dump(mode="json", exclude={"resamples", "metrics"}, exclude_defaults=True)

    def files(self) -> list[str]:
        if self._name:
            return as_inputs(self._scoring.added(self._name).files())
        function_words = Path(self._scoring.function_words or "")
        return as_inputs([function_words] if function_words.is_file() else [])

    def code(self) -> list[str]:
        return as_inputs(source_files(self._scoring.added(self._name).kind)) if self._name else []

    def fetched(self) -> list[str]:
        """The output of the rule `fetch_metric`, if this metric has something to download."""
        has_download = self._name and self._scoring.added(self._name).kind.fetch is not Metric.fetch
        return [f"<results>/metrics/{self._name}/fetched"] if has_download else []
