"""A model written against a release may have given its own parts any name that was free then."""

import pytest
import torch

from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from tests.tiny_models import build, documents


@pytest.mark.parametrize("name", ["output_layer", "output_bias", "output_table", "output", "predict", "framed"])
def test_a_part_with_a_likely_name_changes_nothing(name):
    model, sources = build("transformer"), documents([2])
    expected = translate_ids(model, sources, Search(beam=1))
    model.add_module(name, torch.nn.Linear(2, 2))
    assert translate_ids(model, sources, Search(beam=1)) == expected
