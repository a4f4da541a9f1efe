"""Changing a German sentence from Sie to du or back: its pronouns, and the verbs that agree with them.

The rules know clauses only by their commas and first words. Where they find no verb for a pronoun, they give up.
"""

import regex

from docmt.translation.terminology.words import lemma_of

_TOKEN = regex.compile(r"\w+(?:-\w+)*|[^\w\s]")
_CLAUSE_END = {*',;:.!?()–—„“"'}
# Before a verb that opens its clause
_LEAD_INS = {"bitte", "und", "oder", "aber", "sondern", "denn", "also"}
# They open a clause whose verb comes last.
_SUBORDINATING = regex.compile(
    r"als|bevor|bis|da|dami?t|da(?:ss|ß)|ehe|falls|indem|nachdem|ob|obwohl|seit(?:dem)?|sobald|sofern|solange|soweit"
    r"|während|weil|wenn|de[mnr]|denen|die|das|welche[mnrs]?|was|we[mn]|wann|warum|weshalb|wie|wo\w*"
)
_BEFORE_AN_OBJECT = {"an", "auf", "durch", "für", "gegen", "ohne", "über", "um", "ich", "wir", "er", "man"}
_NO_VERBS = regex.compile(
    r"de(?:n|nen|ren|ssen)|wen|gegen|neben|wegen|zwischen|sondern|gestern|gern|oben|unten|morgen|zusammen|sofern|ihnen"
    r"|(?:[ksd]?ein|dies|jen|jed|welch|all|ihr|unser|ander)en"
)
_INFINITIVE = regex.compile(r"\w+e[lr]?n|sein|tun")
_MODALS = regex.compile(r"(?:k[öo]nn|m[üu]ss|d[üu]rf|woll|soll|möch|mög)t?en|w[eüu]rden|h[aä](?:b|tt)en|sind|w[aä]ren")
_IRREGULAR = {
    "sind": "bist", "haben": "hast", "werden": "wirst", "können": "kannst", "müssen": "musst", "dürfen": "darfst",
    "wollen": "willst", "mögen": "magst", "wissen": "weißt", "tun": "tust", "treten": "trittst", "halten": "hältst",
    "laden": "lädst", "raten": "rätst",
}  # fmt: skip
# The stems that change with du. Those with an i keep the change in the imperative.
_STRONG = {
    "geben": "gib", "nehmen": "nimm", "sehen": "sieh", "lesen": "lies", "helfen": "hilf", "sprechen": "sprich",
    "brechen": "brich", "treffen": "triff", "werfen": "wirf", "essen": "iss", "vergessen": "vergiss", "messen": "miss",
    "empfehlen": "empfiehl", "stehlen": "stiehl", "sterben": "stirb", "werben": "wirb", "treten": "tritt",
    "fahren": "fähr", "fallen": "fäll", "fangen": "fäng", "lassen": "läss", "laufen": "läuf", "schlafen": "schläf",
    "schlagen": "schläg", "tragen": "träg", "waschen": "wäsch", "wachsen": "wächs", "graben": "gräb",
}  # fmt: skip
_PREFIX = "ab|an|auf|aus|be|bei|durch|ein|emp|ent|er|fest|ge|her|hin|hoch|mit|nach|über|um|unter|ver|vor|weg|zu|zurück"
_SPECIAL = regex.compile(rf"({_PREFIX}|herunter|weiter|teil|frei)?({'|'.join([*_IRREGULAR, *_STRONG])})")
_WITH_DATIVE = regex.compile(r"(?:an|vor)?(?:seh|schau|merk|überleg|wünsch|nehm|mach|hol|leist|hör)en|vorstellen")
_OBJECT = regex.compile(r"d(?:e[mn]|ie|as|ies\w*|[ei]ch|ir)|[kmd]?ein\w*|mi(?:r|ch)|uns|auf|bitte|alle")
_TO_INFORMAL = {"Ihnen": "dir", **{f"Ihr{ending}": f"dein{ending}" for ending in ("", "e", "em", "en", "er", "es")}}
_TO_FORMAL = {informal: formal for formal, informal in _TO_INFORMAL.items()} | {"du": "Sie", "dich": "Sie"}


def _du_form(plural: str) -> str:
    prefix, base = found.groups("") if (found := _SPECIAL.fullmatch(plural)) else ("", plural)
    if base in _IRREGULAR:
        return prefix + _IRREGULAR[base]
    stem = _STRONG.get(base) or regex.sub("e?n$", "", base)
    ending = "est" if regex.search(r"(?:[dt]|(?:[bdfgkpt]|ch)[mn])$", stem) else "t" if stem[-1] in "sßxz" else "st"
    return prefix + stem + ending


def _imperative(plural: str) -> str:
    prefix, base = found.groups("") if (found := _SPECIAL.fullmatch(plural)) else ("", plural)
    if "i" in _STRONG.get(base, ""):
        return prefix + _STRONG[base]
    return {"seien": "sei", "tun": "tu"}.get(plural) or regex.sub("e?n$", "", regex.sub("eln$", "ln", plural)) + "e"


def _plural_of(du_form: str) -> str | None:
    """The plural of the same tense, if this is a verb that agrees with du."""
    guesses = [lemma_of(du_form, "de"), "sind", regex.sub("e?st$", "en", du_form)]
    is_verb = du_form.endswith("t") and guesses[0].endswith("n")
    return next((one for one in guesses if is_verb and _du_form(one) == du_form), None)


class _Sentence:
    """Its tokens, of which some are replaced."""

    def __init__(self, text: str) -> None:
        self._text, self._found = text, list(_TOKEN.finditer(text))
        self.tokens = [token[0] for token in self._found]
        self.changes: dict[int, str] = {}

    def word(self, index: int) -> str:
        """In small letters. Beyond the sentence there is a full stop."""
        return self.tokens[index].lower() if 0 <= index < len(self.tokens) else "."

    def opens_sentence(self, index: int) -> bool:
        return self.word(index - 1) in {*'.!?:„"-–'}

    def opens_clause(self, index: int) -> bool:
        return self.word(index - 1) in _CLAUSE_END | _LEAD_INS | {"-"}

    def is_no_noun(self, index: int) -> bool:
        return self.word(index).isalpha() and (self.tokens[index].islower() or self.opens_sentence(index))

    def is_plural_verb(self, index: int) -> bool:
        word = self.word(index)
        has_ending = regex.fullmatch(r"\w+e[lr]?n|sind|tun", word) and not _NO_VERBS.fullmatch(word)
        return bool(has_ending) and self.is_no_noun(index) and bool(_INFINITIVE.fullmatch(lemma_of(word, "de")))

    def rest_of_clause(self, index: int) -> range:
        return range(index + 1, next(n for n in range(index, len(self.tokens) + 1) if self.word(n) in _CLAUSE_END))

    def is_question(self, index: int) -> bool:
        return next(word for n in range(index, len(self.tokens) + 1) if (word := self.word(n)) in ".!?") == "?"

    def written(self) -> str:
        text = self._text
        for index, word in sorted(self.changes.items(), reverse=True):
            start, end = self._found[index].span()
            is_capital = self.opens_sentence(index) and self.tokens[index][0].isupper()
            word = word[:1].upper() + word[1:] if is_capital else word
            text = (text[:start] + word if word else text[:start].rstrip()) + text[end:]
        return text


def _verbs_of_sie(sentence: _Sentence, index: int) -> list[int] | None:
    """The verbs whose subject is the Sie at `index`: none if it is an object, and None if that is not clear."""
    rest, before = sentence.rest_of_clause(index), sentence.word(index - 1)
    joined = [n for n in rest if sentence.word(n) in ("und", "oder")]
    rest = range(rest.start, next((n for n in joined if "Sie" in sentence.tokens[n + 1 : n + 3]), rest.stop))
    joined = [n for n in joined if n in rest]
    if sentence.is_plural_verb(index - 1):
        verb = index - 1
        if sentence.word(index - 2) == "wir":
            return []
    elif _SUBORDINATING.fullmatch(before) and rest and sentence.is_plural_verb(rest[-1]):
        is_shared = _MODALS.fullmatch(sentence.word(rest[-1]))
        return [n - 1 for n in joined if sentence.is_plural_verb(n - 1) and not is_shared] + [rest[-1]]
    elif sentence.opens_clause(index) and sentence.is_plural_verb(index + 1):
        verb = index + 1
    else:
        follows_verb = sentence.is_no_noun(index - 1) and lemma_of(before, "de").endswith("en")
        return [] if follows_verb or before in _BEFORE_AN_OBJECT else None
    # After a modal, the verbs are infinitives, and those end their phrase.
    is_shared = _MODALS.fullmatch(sentence.word(verb))
    later = [n + 1 for n in joined if sentence.is_plural_verb(n + 1)]
    return [verb] + [n for n in later if not is_shared or (_MODALS.fullmatch(sentence.word(n)) and n != rest[-1])]


def to_informal(text: str, addressed: int | None, opens_with_you: bool) -> str | None:
    """`addressed` counts "you" in an English source, which an imperative lacks. An opening Sie may be "they"."""
    sentence = _Sentence(text)
    places = [n for n in range(len(sentence.tokens)) if opens_with_you or not sentence.opens_sentence(n)]
    sentence.changes = {n: _TO_INFORMAL[sentence.tokens[n]] for n in places if sentence.tokens[n] in _TO_INFORMAL}
    pronouns = [n for n in places if sentence.tokens[n] == "Sie"]
    for index in pronouns:
        if (verbs := _verbs_of_sie(sentence, index)) is None:
            return None
        is_order = (
            verbs[:1] == [index - 1]
            and not _MODALS.fullmatch(sentence.word(index - 1))
            and (addressed == 0 or sentence.opens_clause(index - 1))
            and not sentence.is_question(index)
            and ((addressed or 0) < len(pronouns) or sentence.opens_sentence(index - 1))
        )
        sentence.changes[index] = "" if is_order else "du" if verbs else "dich"
        sentence.changes |= {n: (_imperative if is_order else _du_form)(sentence.word(n)) for n in verbs}
        clause = range(index - 1, sentence.rest_of_clause(index).stop) if verbs else ()
        is_dative = any(_WITH_DATIVE.fullmatch(sentence.word(n)) for n in clause)
        sentence.changes |= {n: "dir" if is_dative else "dich" for n in clause if sentence.word(n) == "sich"}
    return sentence.written()


def imperatives(text: str) -> dict[int, str]:
    """The informal imperatives, such as "Öffne die Datei", each with its formal words."""
    sentence, found = _Sentence(text), dict[int, str]()
    for index in range(len(sentence.tokens)):
        word = sentence.word(index)
        is_addressed = found or "du" in map(str.lower, sentence.tokens[:index])
        goes_on = sentence.word(index - 1) == "bitte" or (is_addressed and sentence.opens_clause(index))
        is_first = (sentence.opens_sentence(index) or goes_on) and word not in _LEAD_INS
        has_no_subject = _OBJECT.fullmatch(sentence.word(index + 1)) or (found and sentence.word(index + 1) in ".!")
        if is_first and sentence.is_no_noun(index) and has_no_subject:
            plural = "seien" if word == "sei" else lemma_of(word, "de")
            if (
                _INFINITIVE.fullmatch(plural)
                and _imperative(plural) in (word, f"{word}e")
                and not _NO_VERBS.fullmatch(plural)
            ):
                found[index] = f"{plural} Sie"
    return found


def to_formal(text: str) -> str | None:
    sentence = _Sentence(text)
    places = range(len(sentence.tokens))
    sentence.changes = {n: _TO_FORMAL[sentence.word(n)] for n in places if sentence.word(n) in _TO_FORMAL}
    orders = imperatives(text)
    sentence.changes |= orders
    for index in places:
        rest = sentence.rest_of_clause(index) if sentence.word(index) == "du" or index in orders else range(0)
        if sentence.word(index) == "du":
            near = [
                index - 1,
                index + 1,
                *(n for n in rest if n == rest[-1] or sentence.word(n + 1) in ("und", "oder")),
            ]
            verbs = {n: plural for n in near if (plural := _plural_of(sentence.word(n))) and sentence.is_no_noun(n)}
            if not verbs:
                return None
            sentence.changes |= verbs
        sentence.changes |= {n: "sich" for n in rest if sentence.word(n) in ("dich", "dir")}
    return sentence.written()
