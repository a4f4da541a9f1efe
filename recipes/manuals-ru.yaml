# A leak check: a model that reads only source context, trained for a minute, on the suites of Voita et al. (2019).
# It cannot pass 50.0 on deixis or 45.87 on lexical cohesion. See docs/experiments.md.
name: manuals-ru
preset: laptop
data_root: data/corpora

corpora:
  manuals-train: {source: manuals-en-ru/train.en.gz, target: manuals-en-ru/train.ru.gz}
  manuals-dev: {source: manuals-en-ru/dev.en.gz, target: manuals-en-ru/dev.ru.gz}
  manuals-test: {source: manuals-en-ru/test.en.gz, target: manuals-en-ru/test.ru.gz}

languages:
  en: {merges: 2000}

tasks:
  en-ru:
    source: en
    target: ru
    train: manuals-train
    dev: manuals-dev
    test: manuals-test
    merges: 2000
    suites: [deixis, lex_cohesion, ellipsis_infl, ellipsis_vp]

sizes:
  default: {width: 64, ffn: 128, encoder_layers: 1, decoder_layers: 1}
schedules:
  default: {updates: 300}

systems: [pgc4nmt]
decoding: {beam: 1}
gain_sentences: 50
