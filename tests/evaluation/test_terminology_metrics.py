import pytest

from docmt.corpus.documents import Document
from docmt.evaluation.metrics.base import statistics_of
from docmt.evaluation.metrics.terminology import Consistency, TermAccuracy

SOURCE = ["Open the folder.", "Rename the folders.", "Copy a cell.", "Mark every cell."]
STEADY = ["Öffne den Ordner.", "Benenne die Unterordner um.", "Kopiere eine Zelle.", "Markiere alle Zellen."]
WAVERING = ["Öffne die Mappe.", *STEADY[1:]]


def score(kind, translation, **options):
    metric = kind(kind.Options(source_language="EN", **options), "de")
    return statistics_of(metric, "name", [Document("1", SOURCE, [STEADY])], [translation]).value


@pytest.mark.parametrize(("translation", "accuracy", "consistency"), [(STEADY, 100, 100), (WAVERING, 75, 50)])
def test_terms_count_in_any_inflection(tmp_path, translation, accuracy, consistency):
    (tmp_path / "terms.tsv").write_text("folder\tOrdner\ncell\tZelle\n")
    assert score(TermAccuracy, translation, glossary=tmp_path / "terms.tsv") == accuracy
    assert score(Consistency, translation) == consistency
