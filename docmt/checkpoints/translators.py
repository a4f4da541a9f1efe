"""Converting a published translator into an ordinary docmt model, and exporting such a model again."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from docmt.checkpoints import m2m100, marian, mbart, t5
from docmt.checkpoints.family import CheckpointConfig, Family, LanguageTokens, WeightMapping
from docmt.checkpoints.files import CONFIG, SMALL_FILES, WEIGHT_FILES, read_json, read_weights
from docmt.checkpoints.hub import locate
from docmt.checkpoints.tags import stored_tags
from docmt.errors import DocmtError
from docmt.files import atomic_folder, write_record
from docmt.models.folder import TrainedModel, Weights, blueprint_for, set_weights, weights_of, write_tensors
from docmt.models.options import NoOptions
from docmt.models.transformer import Transformer
from docmt.nn.attention import HIDDEN
from docmt.nn.linear import without_initialising
from docmt.text.languages import TAG_MARK, normalise_language
from docmt.text.published import NO_ROW, PublishedTokenizer, Vocabulary
from docmt.text.symbols import UNK

FAMILIES: dict[str, Family] = {"t5": t5, "marian": marian, "m2m_100": m2m100, "mbart": mbart}
EXPORTED = "docmt-export.json"
# The tensors that have a row for each token id, and whether those ids are the source's (0) or the target's (1).
TABLES = {"source_embedding.weight": 0, "target_embedding.weight": 1, "output_table": 1, "output_bias": 1}


def _family(config: CheckpointConfig, where: object) -> Family:
    if (kind := config.get("model_type")) not in FAMILIES:
        raise DocmtError(f"{where}: its model type is {kind!r}. docmt reads the translators {', '.join(FAMILIES)}.")
    return FAMILIES[kind]


def _tokenizer(tokenizer: Any, side: LanguageTokens, language: str, rows: int) -> PublishedTokenizer:
    row_of, pieces = side.vocabulary, [""] * rows
    for piece, row in row_of.items():
        if row < rows:
            pieces[row] = piece
    control = {"", *tokenizer.all_special_tokens, *side.tags}
    vocabulary = Vocabulary(
        language=normalise_language(language),
        library="sentencepiece" if side.splitter else "tokenizers",
        pieces=pieces,
        **{name: row_of[getattr(tokenizer, f"{name}_token")] for name in ("pad", "unk", "eos")},
        reserved=[row for row, piece in enumerate(pieces) if piece in control],
        before=[row_of[piece] for piece in side.before],
        after=[row_of[piece] for piece in (tokenizer.eos_token, *side.after)],
        start=row_of[side.start or tokenizer.pad_token],
    )
    definition = side.splitter.read_bytes() if side.splitter else tokenizer.backend_tokenizer.to_str().encode()
    return PublishedTokenizer(vocabulary, definition)


def _mapped(mappings: Iterator[WeightMapping], weights: Weights) -> Weights:
    found = {}
    for mapping in mappings:
        name = next((name for name in mapping.theirs if name in weights), None)
        if name is None and mapping.ours != "output_bias":  # transformers also takes a missing bias as zeros
            raise DocmtError(f"its weights lack {mapping.theirs[0]}.")
        if name is not None:
            found[mapping.ours] = weights[name][mapping.skip :].float() * mapping.scale
    return found


def _convert(
    folder: Path, family: Family, config: CheckpointConfig, weights: Weights, languages: tuple[str, str]
) -> TrainedModel:
    size = family.size(config, weights)
    ours = _mapped(family.mappings(config, size), weights)
    target_rows = len(ours["target_embedding.weight"])
    ours["output_bias"] = ours.get("output_bias", torch.zeros(target_rows)).flatten()
    tokenizer, *sides = family.tokens(folder, config, *languages)
    counts = len(ours.get("source_embedding.weight", ours["target_embedding.weight"])), target_rows
    texts = [_tokenizer(tokenizer, *each) for each in zip(sides, languages, counts, strict=True)]
    for name in TABLES.keys() & ours.keys():
        rows = torch.tensor(texts[TABLES[name]].rows)
        ours[name] = ours[name][rows.where(rows != NO_ROW, rows[UNK])]  # docmt's extra symbols start as UNK
    ours["output_bias"][torch.tensor(texts[1].rows) == NO_ROW] = HIDDEN
    with torch.random.fork_rng(devices=[]), without_initialising():
        model = Transformer(blueprint_for(size, NoOptions(), texts[0], texts[1], {}))
    for name, parameter in model.named_parameters():
        if ours[name].shape != parameter.shape:
            raise DocmtError(f"its weights are not those that its {CONFIG} describes.")
    set_weights(model, ours)
    published = {name: (folder / name).read_bytes() for name in SMALL_FILES if (folder / name).is_file()}
    return TrainedModel("transformer", model.eval(), texts[0], texts[1], published)


def _language(wanted: str | None, exported: str | None) -> str | None:
    """A bare code means the variety that an exported model was tuned for."""
    is_bare = wanted and wanted == normalise_language(wanted)
    return exported if not wanted or (is_bare and exported and wanted == normalise_language(exported)) else wanted


def import_translator(
    name: str, source_language: str | None, target_language: str | None, prompt: str | None = None
) -> TrainedModel:
    """`name` is a hub name or a transformers folder. The languages may be left out if docmt exported it.

    `prompt` is what a T5 reads before each sentence, in place of the one in its config.
    """

    def check(folder: Path) -> tuple[Family, CheckpointConfig, tuple[str, str]]:
        config = read_json(folder / CONFIG)
        family, stored = _family(config, name), read_json(folder / EXPORTED) if (folder / EXPORTED).exists() else {}
        source, target = (
            _language(source_language, stored.get("source")),
            _language(target_language, stored.get("target")),
        )
        if not source or not target:
            raise DocmtError(
                f"{name}: a published translator needs --source-language and --target-language "
                "(source_language= and target_language= in Python)."
            )
        if prompt:
            if family is not t5:
                raise DocmtError(f"{name}: only a T5 takes a prompt, and this is a {config['model_type']}.")
            config = t5.with_prompt(config, normalise_language(source), normalise_language(target), prompt)
        return family, config, (source, target)

    folder = locate(name, check)
    (family, config, languages), weights = check(folder), read_weights(folder)
    try:
        trained = _convert(folder, family, config, weights, languages)
        if prompt:  # so that an export has it too
            trained = replace(trained, published=trained.published | {CONFIG: json.dumps(config, indent=2).encode()})
        return trained
    except DocmtError as error:
        raise DocmtError(str(error) if str(folder) in str(error) else f"{name}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise DocmtError(
            f"{name}: its {CONFIG} and tokeniser describe no model that docmt can build: {cause}"
        ) from None


def export_translator(trained: TrainedModel, output: Path) -> None:
    """Write a transformers folder with the checkpoint's own config and tokeniser."""
    model = trained.model
    texts = [text for text in (trained.source_text, trained.target_text) if isinstance(text, PublishedTokenizer)]
    if CONFIG not in trained.published or len(texts) < 2:
        raise DocmtError("only a model that started from a published translator can be exported.")
    if trained.name not in ("transformer", "concat") or getattr(model.options, "join", None) == "symbols":
        raise DocmtError(
            f"transformers cannot run this {trained.name}. Export a transformer, or a concat joined as text."
        )
    config, ours, theirs = json.loads(trained.published[CONFIG]), weights_of(model), {}
    for mapping in _family(config, CONFIG).mappings(config, model.size):
        tensor = ours[mapping.ours] / mapping.scale
        if mapping.ours in TABLES:
            rows = torch.tensor(texts[TABLES[mapping.ours]].rows)
            tensor = tensor[rows.argsort()[int((rows == NO_ROW).sum()) :]]
        tensor = torch.cat([tensor.new_zeros(mapping.skip, *tensor.shape[1:]), tensor])
        theirs[mapping.theirs[0]] = tensor[None] if mapping.ours == "output_bias" else tensor
    if config["model_type"] != "t5" and not model.size.blocks.tied_output:
        config["tie_word_embeddings"] = False
    tags = stored_tags(texts[0].vocabulary, texts[1].vocabulary)
    languages = {
        side: text.language + (TAG_MARK + tags[side] if side in tags else "")
        for side, text in zip(("source", "target"), texts, strict=True)
    }
    config |= {key: "float32" for key in ("dtype", "torch_dtype") if key in config}
    with atomic_folder(output, EXPORTED) as folder:
        for name, content in (trained.published | {CONFIG: json.dumps(config, indent=2).encode()}).items():
            (folder / name).write_bytes(content)
        write_tensors(folder / WEIGHT_FILES[0], theirs, {"format": "pt"})
        write_record(folder / EXPORTED, "export", languages)
