# Every context model against the sentence model, on English to French speeches, in about 20 minutes of 2 cores.
# All start from one sentence model, as their authors' did. So does the baseline, which makes the updates equal.
name: europarl-models
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz, max_documents: 20}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz}

languages:
  en: {merges: 4000}

tasks:
  en-fr: {source: en, target: fr, train: europarl-train, dev: europarl-dev, test: europarl-test, merges: 3000}

schedules:
  default: {updates: 500}

systems:
  sentence: {model: transformer, schedule: {updates: 900}}
  transformer: {start_from: sentence}
  doct: {start_from: sentence}
  han: {start_from: sentence, options: {sentences: 3}}
  san: {start_from: sentence}
  mcn: {start_from: sentence}
  concat: {start_from: sentence}
  gtransformer: {start_from: sentence}

decoding: {length_penalty: 1.0}
gain_sentences: 50
