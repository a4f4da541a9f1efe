"""Where a document's cues, and the sentences that depend on them, stand."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any

from docmt.testbed import lexicon
from docmt.testbed.grammar import Facts, SentenceRole, draw_facts, draw_plan, realise

ADDRESSED = 0.45  # the share of sentences whose subject is "you"
SENTENCES_PER_CUE = 7


@dataclass(frozen=True)
class CueLink:
    """A cue, the sentence that depends on it, and where the cue stands relative to that sentence."""

    cue: SentenceRole
    dependent: SentenceRole
    distances: tuple[int, ...]


LINKS = {
    "pronoun": CueLink(SentenceRole.NOUN, SentenceRole.PRONOUN, (-3, -2, -1)),
    "sense": CueLink(SentenceRole.TOPIC, SentenceRole.SENSE, (-4, -3, -2, -1, 1, 2, 3, 4)),
}
DISTANCES = {name: link.distances for name, link in LINKS.items()} | {"formality": (-3, -2, -1)}


def parallel_length(random: Random) -> int:
    shortest, longest = random.choices([(1, 2), (3, 8), (9, 16), (17, 36)], [3, 88, 7, 2])[0]
    return round(random.triangular(shortest - 0.5, longest + 0.49, (shortest + 3 * longest) / 4))


def monolingual_length(random: Random) -> int:
    return random.randint(*random.choices([(1, 14), (15, 36)], [15, 85])[0])


def _place_pair(random: Random, roles: list[SentenceRole], link: CueLink) -> int | None:
    """Turn two fillers into a cue and its dependent, at any distance that fits; return the cue's place."""
    free = [place for place, role in enumerate(roles) if role is SentenceRole.FILLER]
    for distance in random.sample(link.distances, len(link.distances)):
        if places := [place for place in free if place + distance in free]:
            place = random.choice(places)
            roles[place], roles[place + distance] = link.dependent, link.cue
            return place + distance
    return None


def _place_links(random: Random, roles: list[SentenceRole], links: list[CueLink]) -> None:
    links = links * max(1, round(len(roles) / SENTENCES_PER_CUE))
    cues = [(link, _place_pair(random, roles, link)) for link in random.sample(links, len(links))]
    for link, cue in cues * 2:
        if cue is None or random.random() < 0.4:
            continue
        # A topic holds for the whole document; "it" must stay near its noun.
        places = [
            place
            for place, role in enumerate(roles)
            if role is SentenceRole.FILLER and (link.cue is SentenceRole.TOPIC or cue - place in link.distances)
        ]
        if places:
            roles[random.choice(places)] = link.dependent


def draw_document(random: Random, length: int) -> tuple[list[str], list[str]]:
    roles = [SentenceRole.FILLER] * length
    _place_links(random, roles, list(LINKS.values()))
    plans = [draw_plan(random, role, random.random() < ADDRESSED) for role in roles]
    return realise(plans, draw_facts(random))


def _mirrors(random: Random, suite: str) -> list[Facts]:
    """Facts that differ only in what the suite asks about, one for each answer."""
    facts = draw_facts(random)
    if suite == "pronoun":
        return [replace(facts, antecedent=random.choice(things)) for things in lexicon.THINGS]
    if suite == "sense":
        return [replace(facts, topic=topic) for topic in range(len(lexicon.TOPICS))]
    return [replace(facts, formal=formal) for formal in (False, True)]


def draw_mirrored_items(random: Random, suite: str, distance: int) -> list[dict[str, Any]]:
    """An item for each answer. They differ in the cue sentence alone, and share their candidates."""
    index = random.randint(0, 1) + max(0, -distance)
    cue = index + distance
    roles = [SentenceRole.FILLER] * (max(index, cue) + 1 + random.randint(0, 1))
    if suite in LINKS:
        roles[index], roles[cue] = LINKS[suite].dependent, LINKS[suite].cue
    _place_links(random, roles, [link for name, link in LINKS.items() if name != suite])
    plans = [
        draw_plan(random, role, place in (index, cue) if suite == "formality" else random.random() < ADDRESSED)
        for place, role in enumerate(roles)
    ]
    versions = [realise(plans, facts) for facts in _mirrors(random, suite)]
    return [
        {
            "source": english,
            "index": index,
            "target_context": german[:index],
            "candidates": [other[index] for _, other in versions],
            "correct": correct,
            "cue_side": "target" if suite == "formality" else "source",
            "distance": distance,
            "source_language": "en",
            "target_language": "de",
        }
        for correct, (english, german) in enumerate(versions)
    ]
