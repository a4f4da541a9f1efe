"""The testbed's words.

Only THINGS are singular and inanimate, so "it" has one possible antecedent.
"""

from typing import NamedTuple


class LexiconWord(NamedTuple):
    english: str
    german: str


class Verb(NamedTuple):
    english: str
    german: str  # the forms for ich, du, er and wir (or Sie), separated by spaces


class Noun(NamedTuple):
    english: str
    german: str
    gender: int  # 0 masculine, 1 feminine, 2 neuter


def _words(text: str) -> list[LexiconWord]:
    return [LexiconWord(*pair.split("/")) for pair in text.split(", ")]


THINGS = [
    [Noun(*word, gender) for word in _words(text)]
    for gender, text in enumerate(
        [
            "table/Tisch, chair/Stuhl, mirror/Spiegel, suitcase/Koffer",
            "lamp/Lampe, bottle/Flasche, clock/Uhr, bag/Tasche",
            "car/Auto, bed/Bett, boat/Boot, bicycle/Fahrrad",
        ]
    )
]
# By gender. Nouns are always objects, so articles and endings are accusative.
DEFINITE = ("den", "die", "das")
DEFINITE_ENDINGS = ("en", "e", "e")
INDEFINITE = ("einen", "eine", "ein")
INDEFINITE_ENDINGS = ("en", "e", "es")
IT_AS_SUBJECT = ("er", "sie", "es")
IT_AS_OBJECT = ("ihn", "sie", "es")

# Nature, then industry: the words that name each topic, and each ambiguous word's sense in it.
TOPICS = [
    _words("animals/Tiere, forests/Wälder, rivers/Flüsse"),
    _words("machines/Maschinen, engines/Motoren, tools/Werkzeuge"),
]
SENSES = [
    _words("cranes/Kraniche, plants/Pflanzen, seals/Robben, nuts/Nüsse"),
    _words("cranes/Kräne, plants/Fabriken, seals/Dichtungen, nuts/Muttern"),
]

ADJECTIVES = _words("old/alt, new/neu, small/klein, big/groß")
MANNERS = _words(
    "here/hier, there/dort, outside/draußen, upstairs/oben, alone/allein, at home/zu Hause, "
    "quietly/leise, slowly/langsam"
)

BE = Verb("be", "bin bist ist sind")
TRANSITIVE = [
    Verb("see", "sehe siehst sieht sehen"),
    Verb("find", "finde findest findet finden"),
    Verb("need", "brauche brauchst braucht brauchen"),
    Verb("buy", "kaufe kaufst kauft kaufen"),
    Verb("describe", "beschreibe beschreibst beschreibt beschreiben"),
]
ABOUT = [Verb("talk", "rede redest redet reden"), Verb("write", "schreibe schreibst schreibt schreiben")]
INTRANSITIVE = [
    Verb("work", "arbeite arbeitest arbeitet arbeiten"),
    Verb("eat", "esse isst isst essen"),
    Verb("sing", "singe singst singt singen"),
]

PRONOUNS = _words("I/ich, we/wir")
NAMES = _words("Anna/Anna, Maria/Maria, Paul/Paul, Peter/Peter")

# What opens a sentence. German puts the verb straight after an adverb or a question word.
ADVERBS = _words("today/heute, now/jetzt, then/dann, perhaps/vielleicht, luckily/zum Glück, of course/natürlich")
QUESTIONS = _words("why/warum, when/wann")
CONJUNCTIONS = _words("and/und, but/aber")
