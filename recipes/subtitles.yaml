# Every context model on t5-small, on English-German subtitles in which pronouns need their context.
# The splits are not shipped: docs/experiments.md says how they were made.
name: subtitles
preset: cpu
data_root: data/corpora

corpora:
  subtitles-train: {source: subtitles-en-de/train.en.gz, target: subtitles-en-de/train.de.gz}
  subtitles-dev: {source: subtitles-en-de/dev.en.gz, target: subtitles-en-de/dev.de.gz}
  subtitles-test: {source: subtitles-en-de/test.en.gz, target: subtitles-en-de/test.de.gz}

tasks:
  en-de:
    source: en
    target: de
    train: subtitles-train
    dev: subtitles-dev
    test: subtitles-test
    backbone: google-t5/t5-small
    suites: contrapro

schedules:
  default: {learning_rate: 0.002}

seeds: [1, 2, 3]
systems:
  transformer:
  concat: {options: {sentences: 1, context_loss: 0}}
  doct:
  han: {options: {form: original, sentences: 1}}
  san:
  mcn: {options: {form: original}}
  pgc4nmt:
  gtransformer: {options: {global_layers: 6}}

decoding: {beam: 2, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 50
tables:
  include: [context, differences]
