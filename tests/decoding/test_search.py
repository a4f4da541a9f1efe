import numpy as np
import pytest
import torch

from docmt.corpus.store import TokenStore
from docmt.decoding.beam import best_continuations
from docmt.decoding.documents import search_units, translate_ids
from docmt.decoding.guided import Guided
from docmt.decoding.scoring import score_documents
from docmt.decoding.settings import Search
from docmt.decoding.windows import LONGEST_GUIDED, sliding_overlap, windows
from tests.tiny_models import build, documents


def test_windows_overlap_by_what_is_asked():
    model = build("han", size={"max_sentences": 3})
    assert list(windows(model, [5] * 7, 0, 1)) == [(0, 0, 3), (2, 3, 5), (4, 5, 7)]
    assert list(windows(model, [5] * 7, 0, 0)) == [(0, 0, 3), (3, 3, 6), (6, 6, 7)]


def test_context_gives_way_where_it_would_push_a_sentence_past_the_limit():
    lengths = [10, 10, LONGEST_GUIDED - 15, 10, LONGEST_GUIDED, 10, 10]
    found = list(windows(Guided(build("transformer"), 2), lengths, 0, 2))
    firsts = [max(first, index - 2) for first, start, end in found for index in range(start, end)]
    assert firsts == [0, 0, 1, 2, 4, 5, 5]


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
    scores, log_p = torch.randn(7, 3), torch.randn(7, 3, 640)
    values, index = (scores[:, :, None] + log_p).flatten(1).topk(6)
    torch.testing.assert_close(best_continuations(scores.numpy(), log_p, 6), (values.numpy(), index.numpy()))
