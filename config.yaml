# The demo: four systems on a generated English-German testbed. It needs no download.
name: demo
preset: laptop
text: exact

corpora:
  testbed-train: {generated: train}
  testbed-dev: {generated: dev}
  testbed-test: {generated: test}
  testbed-mono: {generated: mono}

languages:
  en: {monolingual: testbed-mono, merges: 1000}

tasks:
  en-de:
    source: en
    target: de
    train: testbed-train
    dev: testbed-dev
    test: testbed-test
    merges: 1000
    suites: [pronoun, sense, formality]
    bert: google/bert_uncased_L-2_H-128_A-2  # only `snakemake tables` fetches it

sizes:
  default: {width: 64, heads: 4, ffn: 128, encoder_layers: 1, decoder_layers: 2, context_layers: 1}

schedules:
  default: {updates: 500, batch_tokens: 384, validate_every: 100}
  pretraining: {updates: 300, batch_tokens: 512, validate_every: 100}

models:
  bert: {schedule: {updates: 120, loaded_rate: 0.2}}

systems: [transformer, han, pgc4nmt, pgc4nmt+pgc]

tables:  # `docmt run tables` adds these, and the rows of both papers
  systems: [doct, doct+pgc, han+pgc, san, san+pgc, mcn, mcn+pgc, concat, gtransformer]

gain_sentences: 100
