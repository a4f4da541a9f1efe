# What PGC gives on English-German subtitles, from nothing and on t5-small, and what any gain comes from.
# The splits are not shipped: docs/experiments.md says how they were made.
name: subtitles-pgc
preset: laptop  # from nothing, the models have the paper's gate
text: exact
data_root: data/corpora

corpora:
  subtitles-train: {source: subtitles-en-de/train.en.gz, target: subtitles-en-de/train.de.gz}
  subtitles-dev: {source: subtitles-en-de/dev.en.gz, target: subtitles-en-de/dev.de.gz}
  subtitles-test: {source: subtitles-en-de/test.en.gz, target: subtitles-en-de/test.de.gz}
  subtitles-mono: {source: subtitles-mono-en/mono.en.gz}

languages:
  en: {monolingual: subtitles-mono, merges: 4000}

tasks:
  en-de:
    source: en
    target: de
    train: subtitles-train
    dev: subtitles-dev
    test: subtitles-test
    merges: 4000
    suites: contrapro

sizes:
  default: {width: 96, ffn: 192, max_sentences: 10}

schedules:
  default: {frozen_share: 0}

seeds: [1, 2, 3]
systems:
  transformer:
  pgc4nmt:
  pgc4nmt+pgc:
  pgc4nmt+pgc-sentence:  # pre-trained without context
  decoder+pgc-sentence: {model: pgc4nmt, schedule: {load_decoder: true}}
  long: {model: pgc4nmt, schedule: {updates: 6000}}  # gets the pre-training's tokens as well
  t5:  # the same run as `pgc4nmt` in subtitles.yaml
    model: pgc4nmt
    backbone: google-t5/t5-small
    size: {max_sentences: 30}
    schedule: {learning_rate: 0.002}
  t5+pgc:

decoding: {beam: 2, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 100
tables:
  pairs: [[long, pgc4nmt+pgc], [pgc4nmt, decoder+pgc-sentence], [pgc4nmt+pgc, decoder+pgc-sentence]]
  include: [pgc_table2, context, differences]
