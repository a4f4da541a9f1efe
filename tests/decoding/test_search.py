import numpy as np
import pytest
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding import batches, beam
from docmt.decoding.batches import search_units
from docmt.decoding.documents import translate_ids
from docmt.decoding.guided import Guided
from docmt.decoding.output import top_entries
from docmt.decoding.scoring import score_documents
from docmt.decoding.settings import Search
from docmt.decoding.windows import sliding_overlap, windows
from docmt.nn.rows import Rows
from docmt.text.symbols import EOS, SPECIAL_COUNT
from tests.tiny_models import VOCABULARY, build, documents, states, variant


def test_windows_overlap_by_what_is_asked():
    model = build("han", size={"max_sentences": 3})
    assert list(windows(model, 7, 0, 1)) == [(0, 0, 3), (2, 3, 5), (4, 5, 7)]
    assert list(windows(model, 7, 0, 0)) == [(0, 0, 3), (3, 3, 6), (6, 6, 7)]


def test_context_gives_way_where_it_would_push_a_sentence_past_the_limit():
    model = build("concat", {"sentences": 2, "max_tokens": 64})
    rows = [model.in_source_frame(np.full(length, 7)) for length in [10, 10, 49, 10, 64, 10, 10, 65, 1]]
    assert model.windows.context(Rows.pack([rows, rows[:2]], model.device)).tolist() == [
        0,
        1,
        1,
        1,
        0,
        0,
        1,
        0,
        0,
        0,
        1,
    ]


@pytest.mark.parametrize("name", ["concat", "doct"])
def test_with_the_sliding_overlap_a_cut_changes_nothing(name):
    short, whole = (build(name, size={"max_sentences": size}) for size in (4, 30))
    whole.load_state_dict(short.state_dict())
    source, search = documents([9]), Search(beam=1, precision="fp32")
    expected = translate_ids(whole, source, search)
    assert translate_ids(short, source, search.model_copy(update={"overlap": sliding_overlap(short)})) == expected
    assert translate_ids(short, source, search.model_copy(update={"overlap": 0})) != expected


def test_results_of_the_plain_cut_keep_their_identity():
    assert Search(overlap=0, beam=2).identity(True) == Search(beam=2).identity(False) == {"beam": 2}
    assert Search().identity(True) == {"overlap": "auto"}


def test_overlapping_windows_continue_from_the_translations_already_given():
    model, [source] = build("gtransformer", size={"max_sentences": 2}), documents([2], 1, 2)
    search = Search(beam=2, overlap=1, precision="fp32")
    given = [20, 25, 9]
    found = search_units(model, TokenStore.of([source]), np.array([[0, 2]]), search, known={0: given})[1]
    assert translate_ids(model, [source], search, [[given]]) == [[given, found.tokens]]
    assert found.log_probability == pytest.approx(score_documents(model, [source], [[given, found.tokens]])[1])


def test_the_blockwise_top_k_equals_the_plain_one():
    torch.manual_seed(0)
    values = torch.randn(7, 640)
    torch.testing.assert_close(top_entries(values, 6), tuple(values.topk(6)))


def ending_early(model):
    with torch.no_grad():
        model.target_embedding.weight[EOS] *= 2
    return model


def plain_search(model, source, width, alpha, margin=np.inf):
    """Beam search as it is written in a textbook, with no cache and nothing dropped but by the margin."""
    live, best = [(0.0, [])], (-np.inf, None)
    for step in range(2 * len(source) + 11):
        found = states(model, [[source]] * len(live), [[tokens] for _, tokens in live])
        allowed = [EOS] * (step > 0) + list(range(SPECIAL_COUNT, VOCABULARY)) * (step < 2 * len(source) + 10)
        log_p = [(each[-1] @ model.target_embedding.weight.T).log_softmax(0).tolist() for each in found]
        ways = sorted(
            ((s + p[t], [*ids, t]) for (s, ids), p in zip(live, log_p, strict=True) for t in allowed), reverse=True
        )
        penalty = ((6 + step) / 6) ** alpha
        best = max([best, *((score / penalty, ids[:-1]) for score, ids in ways[:width] if ids[-1] == EOS)])
        live = [(score, ids) for score, ids in ways if ids[-1] != EOS and score >= ways[0][0] - margin][:width]
        if not live or best[0] >= live[0][0] / penalty:
            return best[1]


@pytest.mark.parametrize(("alpha", "fast"), [(0, False), (1, False), (0.6, True)])
def test_the_search_equals_the_plain_one(alpha, fast, monkeypatch):
    monkeypatch.setattr(beam, "FAST_MARGIN", 0.3)
    model, [sources] = ending_early(build("transformer")), documents([12], 3, 4)
    expected = [plain_search(model, source, 4, alpha, 0.3 if fast else np.inf) for source in sources]
    assert translate_ids(model, [sources], Search(beam=4, length_penalty=alpha, precision="fp32", fast=fast)) == [
        expected
    ]
    assert len(set(map(len, expected))) > 2
    assert not fast or expected != [plain_search(model, source, 4, alpha) for source in sources]


def count_batches(monkeypatch):
    sizes, search = [], batches.beam_search
    monkeypatch.setattr(batches, "beam_search", lambda *given: sizes.append(len(given[3])) or search(*given))
    return sizes


@pytest.mark.parametrize("name", ["concat-short", "han-decoder", "guided"])
def test_a_long_document_side_by_side_gives_what_it_gives_in_order(name, monkeypatch):
    monkeypatch.setattr("docmt.decoding.documents.SHORTEST_WINDOW", 2)
    model = ending_early(variant("transformer" if name == "guided" else name))
    model, source, given = Guided(model, 1) if name == "guided" else model, documents([22], 1, 3), [[[9, 8]]]
    whole = search_units(
        model, TokenStore.of(source), np.array([[0, 22]]), Search(beam=1, precision="fp32"), {0: [9, 8]}
    )
    expected, counts = [[[9, 8], *(whole[index].tokens for index in range(1, 22))]], []
    sizes, search = count_batches(monkeypatch), Search(beam=1, overlap=sliding_overlap(model), precision="fp32")
    assert translate_ids(model, source, search, given, counts.append) == expected
    assert max(sizes) > 1 and sum(counts) == 21


def test_the_fast_search_drafts_the_context_of_a_model_that_reads_everything(monkeypatch):
    model, [source] = ending_early(build("han", size={"max_sentences": 3})), documents([7], 1, 3)
    search, sizes = Search(beam=1, overlap=1, precision="fp32", fast=True), count_batches(monkeypatch)
    [found] = translate_ids(model, [source], search)
    assert sizes == [3, 3, 3]
    first, second, third = translate_ids(model, [source[:3], source[2:5], source[4:]], search)
    assert found == first + second[1:] + third[1:]
