# English to French on speeches of the European Parliament, sized for 2 CPU cores.
# The splits are not shipped: docs/experiments.md says how they were made.
name: europarl
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz}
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

schedules:
  pretraining: {updates: 1500}

decoding: {length_penalty: 1.0, overlap: 0}  # as in the papers, context stops where a long document is cut

systems: [transformer, pgc4nmt, pgc4nmt+pgc]
