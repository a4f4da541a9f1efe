from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Real corpora, suites and reference scores. They belong to others, so they are not in the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the folder of real data, ../shared, is absent")
    return folder
