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
  default: {width: 96, heads: 2, max_sentences: 6}

schedules:
  # Nothing is frozen, which won on dev. The paper's way is `frozen_share: 0.8, restart: true`.
  default: {updates: 6000, validate_every: 300, frozen_share: 0}
  pretraining: {updates: 6720, batch_tokens: 4096, warmup: 0.05, validate_every: 840}  # one pass

# Translation sees its corpus many times, and pre-training once, so only translation has dropout.
models:
  transformer: {size: {dropout: 0.1}}
  pgc4nmt: {size: {dropout: 0.1}}

seeds: [1, 2, 3]
systems:
  transformer:
  pgc4nmt:
  pgc4nmt+pgc:
  decoder+pgc: {model: pgc4nmt, schedule: {load_decoder: true}}
  # The baseline may spend the pre-training's 27.5 million target tokens too.
  long:
    model: transformer
    schedule: {updates: 29880, warmup: 300, decay: inverse_sqrt, validate_every: 600, patience: 3, average: 5}
    seeds: [1]

decoding: {length_penalty: 1.0, batch_sentences: 256}
gain_sentences: 100
tables:
  pairs: [[pgc4nmt+pgc, decoder+pgc], [long, pgc4nmt+pgc], [long, decoder+pgc]]
  include: [pgc_table2, context, differences, tuning]
