# What context and PGC give t5-small on TED talks, English to German (IWSLT 2017; WIT3, CC BY-NC-ND 3.0).
# The workflow downloads the data and ContraPro. See docs/recipes.md.
name: ted-context
preset: cpu

corpora:
  ted-train:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/train.tags.en-de.en
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/train.tags.en-de.de
    checksums: &ted
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz: md5:d8a32cfc002a4f12b17429cfa78050e6
  ted-dev:  # dev2010 alone, since it is translated for every system
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/*.TED.dev2010.*.en.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/*.TED.dev2010.*.de.xml
    checksums: *ted
  ted-test:  # tst2016 and tst2017; the references are in the reverse archive
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz::en-de/*.TED.tst201[67].*.en.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz::de-en/*.TED.tst201[67].*.de.xml
    checksums:
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz: md5:b68e7097b179491f6c466ef41ad72b9b
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz: md5:e3f5b2a075a2da1a395c8b60bf1e9be1

tasks:
  en-de:
    source: en
    target: de
    train: ted-train
    dev: ted-dev
    test: ted-test
    backbone: google-t5/t5-small
    suites: contrapro

seeds: [1, 2, 3]
systems:
  transformer:
  concat: {options: {sentences: 1, context_loss: 0}}
  pgc4nmt:
  pgc4nmt+pgc:
  long: {model: pgc4nmt, schedule: {updates: 600}}  # gets the pre-training's tokens as well

decoding: {beam: 2}
gain_sentences: 50
tables:
  pairs: [[long, pgc4nmt+pgc]]
  include: [context, differences]
