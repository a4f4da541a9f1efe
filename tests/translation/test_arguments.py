import pytest

from docmt import DocmtError, Translator

EN_DE = {"source_language": "en", "target_language": "de"}


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.translate(None),
        lambda t: t.translate([None]),
        lambda t: t.translate([[b"bytes"]]),
        lambda t: t.translate({"name": ["keep it"]}),
        lambda t: t.translate([["keep it"]], beam="wide"),
        lambda t: t.translate([["keep it"]], context=-1),
        lambda t: t.translate([["keep it"]], baem=2),
        lambda t: t.translate_text(b"keep it"),
        lambda t: t.translate_text("keep it", format="pdf"),
        lambda t: t.translate_file(None),
        lambda t: t.translate_file("absent.txt"),
        lambda t: t.score([["keep it"]], 3),
        lambda t: t.load(None),
        lambda t: t.load("./\0"),
        lambda t: t.load(".", device=0),
        lambda t: t.load(".", source_language=["en"]),
    ],
)
def test_wrong_types_shapes_and_values_raise_our_error(call, tiny_checkpoint):
    with pytest.raises(DocmtError):
        call(Translator.load(tiny_checkpoint("t5")[0], **EN_DE))
