from pathlib import Path

import pytest

from docmt.cli import translate
from docmt.cli.main import main
from tests.translation.stand_in import StandIn

COMMAND = ["translate", "model", "site", "--output", "site/de"]
FILES = {"index.md": "[go](guide/use.md#the-end)\n", "guide/use.md": "# The end\n", "a.txt": "Hi\n", "a.css": "p {}"}


@pytest.fixture(autouse=True)
def systems(tmp_path, monkeypatch):
    """Those that the command loaded."""
    monkeypatch.chdir(tmp_path)
    Path("site/guide").mkdir(parents=True)
    for name, text in FILES.items():
        Path("site", name).write_text(text)
    loaded = []
    monkeypatch.setattr(translate, "load_system", lambda *_: loaded.append(StandIn(str.upper)) or loaded[-1])
    return loaded


def test_a_folder_keeps_its_shape_and_its_links(systems):
    assert main(COMMAND) == 0 and len(systems) == 1
    assert [Path("site/de", name).read_text() for name in FILES] == [
        "[GO](guide/use.md#the-end)\n",
        '# THE END<a id="the-end"></a>\n',
        "HI\n",
        "p {}",
    ]


def test_a_second_run_translates_only_what_changed(systems):
    assert main(COMMAND) == 0
    Path("site/a.txt").write_text("Bye\n")
    Path("site/de/index.md").unlink()
    assert main(COMMAND) == 0 and systems[-1].sent == ["Bye", "go"] and not Path("site/de/de").exists()
    assert main([*COMMAND, "--no-split-sentences"]) == 0 and len(systems[-1].sent) == 3


def test_a_changed_glossary_renews_the_translations(systems):
    for target in ("Hallo", "Moin"):
        Path("terms.csv").write_text(f"hi,{target}\n")
        assert main([*COMMAND, "--glossary", "terms.csv"]) == 0
        assert Path("site/de/a.txt").read_text() == f"{target.upper()}\n"


def test_a_translation_that_was_edited_is_never_replaced(caplog):
    assert main(COMMAND) == 0
    Path("site/de/a.txt").write_text("Better\n")
    assert main(COMMAND) == 0
    Path("site/a.txt").write_text("Bye\n")
    assert main(COMMAND) == 1 and "edited since" in caplog.text
    assert Path("site/de/a.txt").read_text() == "Better\n"


def test_a_bad_file_does_not_stop_the_rest(caplog):
    Path("site/0.srt").write_text("no cue")
    assert main(COMMAND) == 1 and "0.srt, line 1" in caplog.text
    assert all(Path("site/de", name).exists() for name in FILES) and not Path("site/de/0.srt").exists()


@pytest.mark.parametrize(
    ("output", "message"), [("-", "--output FOLDER"), (".", "holds the source"), ("site/a.txt", "not a")]
)
def test_a_wrong_output_is_refused_before_the_model_is_loaded(systems, capsys, output, message):
    assert main([*COMMAND[:-1], output]) == 1 and message in capsys.readouterr().err and not systems
