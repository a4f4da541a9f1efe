# Table 1 of the PGC paper on speeches of the European Parliament, English to French, sized for 2 CPU cores.
# Every system, the baseline too, continues a sentence model: X from `sentence`, X+pgc from `sentence+pgc`.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl-table1
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 30}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz}
  europarl-mono: {source: europarl-mono-en/mono.en.gz}

languages:
  en: {monolingual: europarl-mono, merges: 4000}

tasks:
  en-fr:
    source: en
    target: fr
    train: europarl-train
    dev: europarl-dev
    test: europarl-test
    merges: 3000
    suites: [discevalmt-anaphora, discevalmt-lexical]

sizes:
  default: {width: 64, heads: 2, max_sentences: 6}

schedules:
  pretraining: {updates: 6720, batch_tokens: 4096, warmup: 0.05, validate_every: 840}  # one pass
  first: {updates: 3000, warmup: 300, decay: inverse_sqrt, frozen_share: 0, validate_every: 1000, average: 1}
  second: {updates: 700, warmup: 30, frozen_share: 0, loaded_rate: 0.5, validate_every: 350}

systems:
  sentence: {model: transformer, schedule: first, seeds: [1, 2, 3]}
  transformer: &thrice {start_from: sentence, schedule: second, seeds: [1, 2, 3]}
  doct: &once {start_from: sentence, schedule: second}
  doct+pgc:
  doct-global+pgc: {model: doct, options: {keep_global: true}, start_from: sentence+pgc, schedule: second}
  han: *once
  han+pgc:
  san: *thrice
  san+pgc:
  mcn: *once
  mcn+pgc:
  pgc4nmt: *thrice
  pgc4nmt+pgc:
  concat: *once
  gtransformer: *once

decoding: {length_penalty: 1.0, batch_sentences: 256, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 100
tables:
  include: [pgc_table1, pgc_table2, pgc_table3, context, differences, tuning]
