"""A readable sample of PGC instances, and the rates measured on them."""

from collections import Counter

import numpy as np

from docmt.text.base import Tokenizer
from docmt.text.symbols import MASK2
from docmt.training.data.examples import PretrainingExamples
from docmt.training.pgc import ROW_KINDS, row_kinds

MEASURED_PIECES, SHOWN_PIECES = 2000, 5


def measure_rates(examples: PretrainingExamples, units: np.ndarray) -> dict[str, float]:
    """The shares of gaps and of corrupted tokens. A token that was chosen and left unchanged is not counted."""
    counts: Counter[str] = Counter()
    for unit in units:
        rows, sentences, gaps = examples.instance(unit, 0)
        for row, sentence, kind in zip(rows, sentences, row_kinds(len(rows), gaps), strict=True):
            counts.update(["rows", ROW_KINDS[kind]])
            if ROW_KINDS[kind] != "gap":
                masked = row[:-1] == MASK2
                replaced = (row[:-1] != sentence) & ~masked
                counts.update(tokens=len(sentence), masked=int(masked.sum()), replaced=int(replaced.sum()))
    return {
        "rows that are gaps": counts["gap"] / counts["rows"],
        "denoising rows beside a gap": counts["beside_gap"] / (counts["rows"] - counts["gap"]),
        "denoising tokens masked": counts["masked"] / counts["tokens"],
        "denoising tokens replaced": counts["replaced"] / counts["tokens"],
    }


def describe_instances(examples: PretrainingExamples, text: Tokenizer) -> str:
    units = np.random.default_rng(examples.seed).permutation(len(examples.units))[:MEASURED_PIECES]
    lines = [f"Rates over {len(units):,} of {len(examples.units):,} pieces, in the first epoch:"]
    lines += [f"  {rate:6.1%}  {name}" for name, rate in measure_rates(examples, units).items()]
    for unit in units[:SHOWN_PIECES]:
        rows, sentences, gaps = examples.instance(unit, 0)
        lines += ["", f"Piece {unit}"]
        for index, (row, sentence) in enumerate(zip(rows, sentences, strict=True)):
            task = "CA-GSG" if index in gaps else "CA-DAE"
            lines.append(f"  {index + 1:>2} {task} in:  {' '.join(text.pieces(row[:-1].tolist()))}")
            lines.append(f"            out: {' '.join(text.pieces(sentence.tolist()))}")
    return "\n".join(lines) + "\n"
