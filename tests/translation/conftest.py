import shutil

import pytest

from tests.translation.stand_in import StandIn, translate_path


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Translate a file's content with a system, into its text and findings."""
    path = tmp_path_factory.mktemp("documents") / "file"

    def translate_content(content, system, kind=None, **handling):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return translate_path(system, path, kind, **handling)

    return translate_content


@pytest.fixture(scope="session")
def translate(run):
    """Translate a file's content with a function of one sentence, or with a table that must hold every sentence."""

    def translate_content(content, kind, translator, source="en", target="de"):
        is_table = isinstance(translator, dict)
        system = StandIn((lambda text: translator.get(text, "")) if is_table else translator, source, target)
        text = run(content, system, kind).text
        assert not is_table or system.sent == list(translator)
        return text

    return translate_content


@pytest.fixture(scope="session")
def model(toy_task, tmp_path_factory):
    """A model that reads earlier sources and translations, moved away from where it was trained."""
    from tests.tiny_task import learning_run, train_toy

    trained = train_toy(learning_run("han", max_sentences=3), toy_task, tmp_path_factory.mktemp("trained") / "model")
    return shutil.move(trained, tmp_path_factory.mktemp("else where"))
