# t5-small on English-German subtitles: untouched and fine-tuned, each without and with one sentence of context.
# The splits are not shipped: docs/experiments.md says how they were made.
name: t5-small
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
    suites: ../suites/contrapro/contrapro-dev.jsonl

systems:
  untouched: {model: transformer, schedule: {updates: 0}, baseline: untouched}
  guided: {model: transformer, schedule: {updates: 0}, decoding: {context: 1}, baseline: untouched}
  transformer: {baseline: untouched}
  concat: {options: {sentences: 1, context_loss: 0}, baseline: transformer}

decoding: {beam: 2}
generated_items: 1200
gain_sentences: 50
