# How to use PGC: short runs on the data of europarl-low.yaml, with one seed. It never reads the test set.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl-tuning
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz, max_documents: 1230}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 60}
  europarl-mono: {source: europarl-mono-en/mono.en.gz}

languages:
  en: {monolingual: europarl-mono, merges: 4000}

tasks:
  en-fr: {source: en, target: fr, train: europarl-train, dev: europarl-dev, test: europarl-dev, merges: 2000}

sizes:
  default: {width: 96, heads: 2, max_sentences: 6}

schedules:
  default: {updates: 800}
  pretraining: {updates: 6720, batch_tokens: 4096, warmup: 0.05, validate_every: 840}  # one pass
  brief: {updates: 1200, batch_tokens: 1024, validate_every: 600}

pretraining:
  brief: {schedule: brief}
  brief-masked: {schedule: brief, masked_neighbours: true}

systems:
  pgc4nmt:
  pgc4nmt+pgc:
  paper+pgc: {model: pgc4nmt, schedule: {frozen_share: 0.8, restart: true}}
  unfrozen+pgc: {model: pgc4nmt, schedule: {frozen_share: 0}}
  slow+pgc: {model: pgc4nmt, schedule: {loaded_rate: 0.3}}
  fast+pgc: {model: pgc4nmt, schedule: {frozen_share: 0, loaded_rate: 3}}
  decoder+pgc: {model: pgc4nmt, schedule: {load_decoder: true}}
  pgc4nmt+brief:
  pgc4nmt+brief-masked:

decoding: {length_penalty: 1.0, batch_sentences: 256, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 100
tables:
  include: [pgc_table2, tuning]
