# English to French from 15,003 parallel sentences, where pre-training should matter most.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl-low
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz, max_documents: 1230}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 60}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz}
  europarl-mono: {source: europarl-mono-en/mono.en.gz}

languages:
  en: {monolingual: europarl-mono, merges: 4000}

tasks:
  en-fr: {source: en, target: fr, train: europarl-train, dev: europarl-dev, test: europarl-test, merges: 2000}

sizes:
  default: {width: 96, heads: 2, max_sentences: 6, dropout: 0.1}

schedules:
  # Nothing is frozen, which won on dev. The paper's way is `frozen_share: 0.8, restart: true`.
  default: {updates: 9000, warmup: 300, validate_every: 1000, frozen_share: 0}
  pretraining: {updates: 4480, batch_tokens: 2048, warmup: 0.05, validate_every: 560}  # a third of a pass

pretraining:
  pgc: {size: {dropout: 0}}  # it sees no text twice

seeds: [1, 2, 3]
systems:
  transformer:
  pgc4nmt:
  pgc4nmt+pgc:
  # The baseline also gets the pre-training's 9.2 million target tokens.
  long: {model: transformer, schedule: {updates: 17960}, seeds: [1]}

decoding: {length_penalty: 1.0, batch_sentences: 256, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 100
tables:
  pairs: [[long, pgc4nmt+pgc]]
  include: [pgc_table2, context, differences, tuning]
