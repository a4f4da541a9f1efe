# Chinese to English on television subtitles, sized for 2 CPU cores.
# The splits are not shipped: docs/experiments.md says how they were made.
name: tvsub
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  tvsub-train: {source: tvsub-zh-en/train.zh.gz, target: tvsub-zh-en/train.en.gz}
  tvsub-dev: {source: tvsub-zh-en/dev.zh.gz, target: tvsub-zh-en/dev.en.gz}
  tvsub-test: {source: tvsub-zh-en/test.zh.gz, target: tvsub-zh-en/test.en.gz}
  tvsub-mono: {source: tvsub-mono-zh/mono.zh.gz}

languages:
  zh: {monolingual: tvsub-mono, merges: 4000}

tasks:
  zh-en:
    source: zh
    target: en
    train: tvsub-train
    dev: tvsub-dev
    test: tvsub-test
    merges: 3000
    casing: lowercase  # the PGC paper scores Chinese to English without case
    bert: google-bert/bert-base-chinese  # fetched only for a BERT system

sizes:
  default: {width: 96, heads: 2, max_sentences: 10}

schedules:
  default: {updates: 1500, frozen_share: 0}
  pretraining: {updates: 1500}

seeds: [1, 2, 3]
systems:
  transformer:
  pgc4nmt:
  pgc4nmt+pgc:
  # Beyond the paper: the pre-trained decoder is loaded too.
  decoder+pgc: {model: pgc4nmt, schedule: {load_decoder: true}}

decoding: {length_penalty: 1.0, batch_sentences: 256, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 100
tables:
  pairs: [[pgc4nmt+pgc, decoder+pgc]]
  include: [pgc_table2, context, differences, tuning]
