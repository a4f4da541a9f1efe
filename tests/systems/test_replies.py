"""Finding the translation in a chat model's reply."""

import pytest

from docmt.systems.base import Translation
from docmt.systems.chat import replies
from docmt.systems.chat.base import Reply
from docmt.systems.chat.prompt import Prompt
from docmt.systems.settings import ChatSettings


def read(text, source, source_language="en", target_language="fr"):
    return replies.read_reply(Reply(text), source, Prompt(ChatSettings(), source_language, target_language))


@pytest.mark.parametrize(
    "wrapping",
    [
        "Sure! Here is the translation:\n\n{}",
        "Bien sûr, voici :\n{}",
        "Voici la traduction : « {} »",
        "**French:** {}",
        '"{}"',
        "```text\n{}\n```",
        "<think>Is it: a shop?\nYes.</think>\n\n{}",
        "The template opened this block.</think>{}",
        '"The shop is shut." in French is "{}"',
    ],
)
def test_what_surrounds_a_translation_is_dropped(wrapping):
    assert read(wrapping.format("Le magasin est fermé."), "The shop is shut.") == Translation("Le magasin est fermé.")


@pytest.mark.parametrize(
    ("source", "translation", "languages"),
    [
        ("Translation: a hard craft.", "Traduction : un métier difficile.", "en fr"),
        ("The translation is done, at 9.", "La traduction est finie : à 9 h.", "en fr"),
        ("Do the following:", "Procédez comme suit :", "en fr"),
        ('"Come in."', "« Entrez. »", "en fr"),
        ("Use the <think> tag.", "Utilisez la balise <think>.", "en fr"),
        ("Where is it?", "Πού είναι;", "en el"),
        ("Where is it?", "どこですか。", "en ja"),
        ("Da kann ich leider nicht helfen.", "I'm sorry, but I can't help with that.", "de en"),
    ],
)
def test_a_translation_that_only_looks_wrapped_is_kept(source, translation, languages):
    assert read(translation, source, *languages.split()) == Translation(translation)


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("Yes. It is shut now.", "Oui.\nIl est fermé.", Translation("Oui. Il est fermé.")),
        ("It is shut.", "Il est fermé.\n\nNote: or elle.", Translation("Il est fermé.", doubt=replies.SAYS_MORE)),
        ("Who wrote it?", "Molière.", Translation("Molière.", doubt=replies.ANSWERED)),
        ("Say it.", "As an AI, that is beyond me.", Translation("", doubt=replies.REFUSED)),
        (
            "Tell a joke.",
            "They should have waited.",
            Translation("They should have waited.", doubt=replies.OTHER_LANGUAGE),
        ),
    ],
)
def test_a_reply_that_is_more_or_less_than_a_translation(source, text, expected):
    assert read(text, source) == expected
