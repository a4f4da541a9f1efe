"""CTranslate2 on a published translator. Runs in the peers' environment, in the task's folder.

python ctranslate2_published.py COMPUTE_TYPE WORKERS THREADS_EACH BATCH [--shortlist]
"""

import json
import sys
import time
from pathlib import Path

import ctranslate2


def main() -> None:
    compute_type, (workers, threads, size) = sys.argv[1], map(int, sys.argv[2:5])
    task, folder = json.loads(Path("task.json").read_text()), Path("converted")
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(task["checkpoint"]).convert(str(folder))
    # Its shortlist is a file: first the tokens that are always allowed, and then those that each source token adds.
    copies = {f"{piece}\t{piece}" for sentence in task["pieces"] for piece in sentence}
    (folder / "vmap.txt").write_text("\n".join(["\t" + " ".join(task["common"]), *copies]), encoding="utf-8")
    translator = ctranslate2.Translator(
        str(folder), compute_type=compute_type, inter_threads=workers, intra_threads=threads
    )
    sentences, limits = task["pieces"], task["limits"]
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    # Without a length penalty it stops as soon as its best hypothesis ends, which is its quickest.
    options = {"beam_size": task["beam"], "length_penalty": 0, "use_vmap": "--shortlist" in sys.argv}
    translator.translate_batch(sentences[:2], **options)
    start, waiting = time.perf_counter(), []
    for first in range(0, len(order), size):
        batch, limit = [sentences[index] for index in order[first : first + size]], limits[order[first]]
        waiting += translator.translate_batch(batch, max_decoding_length=limit, asynchronous=True, **options)
    found = dict(zip(order, (each.result().hypotheses[0] for each in waiting), strict=True))
    print(json.dumps({"seconds": time.perf_counter() - start, "outputs": [found[index] for index in sorted(found)]}))


if __name__ == "__main__":
    main()
