# Whether sampling by need, word dropout or split sentences help on Europarl,
# English to French, where few sentences need their context.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl-need
preset: cpu
data_root: data/corpora

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 25}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz, max_documents: 15}

tasks:
  en-fr:
    source: en
    target: fr
    train: europarl-train
    dev: europarl-dev
    test: europarl-test
    backbone: google-t5/t5-small
    suites: [discevalmt-anaphora, discevalmt-lexical]

schedules:
  default: {updates: 100}
models:
  concat: {options: {sentences: 1, context_loss: 0}}
systems:
  concat: {baseline: concat}
  sampled: {model: concat, schedule: {context_sampling: 0.8}, baseline: concat}
  dropped: {model: concat, schedule: {word_dropout: 0.2}, baseline: concat}
  split: {model: concat, schedule: {split_sentences: 0.5}, baseline: concat}

decoding: {beam: 2, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 300
generated_items: 0
