import pytest

from docmt import DocmtError
from docmt.files import check_replaceable


@pytest.mark.parametrize("place", ["runs/seed1/source-text", "runs/seed1", "."])
def test_no_output_replaces_a_model_or_a_part_of_one(tmp_path, place):
    (tmp_path / "runs/seed1/source-text").mkdir(parents=True)
    for name in ("runs/seed1/model.json", "runs/seed1/run.json", f"{place}/ours.json"):
        (tmp_path / name).touch()
    with pytest.raises(DocmtError, match="destroy a model"):
        check_replaceable(tmp_path / place, "ours.json")
    check_replaceable(tmp_path / "runs/seed1", "run.json")  # training again may
