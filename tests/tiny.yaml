# The whole workflow in a minute, for checking an installation. Its scores mean nothing.
name: tiny
preset: laptop
testbed: {documents: 150, mono_documents: 30, test_documents: 6, items: 24}
corpora:
  train: {generated: train}
  dev: {generated: dev}
  test: {generated: test}
  mono: {generated: mono}
languages:
  en: {monolingual: mono, merges: 300}
tasks:
  en-de: {source: en, target: de, train: train, dev: dev, test: test, merges: 300, suites: [pronoun]}
sizes:
  default: {width: 32, heads: 2, ffn: 64, encoder_layers: 1, decoder_layers: 1}
schedules:
  default: {updates: 40, batch_tokens: 256, validate_every: 20, save_minutes: 0.05}
  pretraining: {updates: 20, batch_tokens: 256}
systems: [transformer, pgc4nmt+pgc]
decoding: {beam: 2}
gain_sentences: 10
