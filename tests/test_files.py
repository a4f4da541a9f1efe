import errno

import pytest

from docmt import DocmtError
from docmt.files import atomic_file, check_replaceable


@pytest.mark.parametrize("place", ["runs/seed1/source-text", "runs/seed1", "."])
def test_no_output_replaces_a_model_or_a_part_of_one(tmp_path, place):
    (tmp_path / "runs/seed1/source-text").mkdir(parents=True)
    for name in ("runs/seed1/model.json", "runs/seed1/run.json", f"{place}/ours.json"):
        (tmp_path / name).touch()
    with pytest.raises(DocmtError, match="destroy a model"):
        check_replaceable(tmp_path / place, "ours.json")
    check_replaceable(tmp_path / "runs/seed1", "run.json")  # training again may


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space left on device"), OSError("9 requested and 4 written")]
)
def test_a_full_disk_names_the_output_and_leaves_nothing(tmp_path, fault):
    with pytest.raises(OSError, match="No space left") as caught, atomic_file(tmp_path / "scores.csv") as scratch:
        scratch.write_text("half")
        raise fault
    assert caught.value.filename == str(tmp_path / "scores.csv") and not list(tmp_path.iterdir())
