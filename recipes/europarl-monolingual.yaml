# Back-translation as in monolingual.yaml, but of ordinary text: French speeches that nobody chose for their pronouns.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl-monolingual
preset: cpu
data_root: data/corpora

corpora:
  europarl-pairs:
    source: europarl-fr-en/train.en.gz
    target: europarl-fr-en/train.fr.gz
    format: sentences
    max_documents: 10000
  french: {source: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 5}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz, max_documents: 50}

synthetic:
  french-back:
    corpus: french
    language: fr
    translator: google/flan-t5-base
    prompt: "translate French to English: "
    sentences: 700
    split_sentences: false
    context_weight: 0.95

tasks:
  en-fr:
    source: en
    target: fr
    train: europarl-pairs
    dev: europarl-dev
    test: europarl-test
    backbone: google-t5/t5-small
    suites: [discevalmt-anaphora, discevalmt-lexical]

schedules:
  default: {updates: 150, learning_rate: 0.002}
models:
  concat: {options: {sentences: 1, context_loss: 0, max_tokens: 64}}

systems:
  transformer:
  back-translated: {model: concat, train: {europarl-pairs: 0.6, french-back: 0.4}}

decoding: {beam: 1, fast: true}
gain_sentences: 0
tables:
  include: [context, differences]
