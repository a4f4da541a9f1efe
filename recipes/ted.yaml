# English to German on TED talks (IWSLT 2017; WIT3, CC BY-NC-ND 3.0), sized for a laptop.
# The workflow downloads the data. See docs/recipes.md.
name: ted
preset: laptop
shards: 2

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

# Small vocabularies, since the output layer is much of a small model's work.
languages:
  en: {merges: 4000}

tasks:
  en-de: {source: en, target: de, train: ted-train, dev: ted-dev, test: ted-test, merges: 4000}

systems: [transformer, pgc4nmt, pgc4nmt+pgc]

# The tables that these three systems fill, so `tables` trains nothing more.
tables:
  include: [pgc_table1, pgc_table2, context]
  models: [pgc4nmt]
