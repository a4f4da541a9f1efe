# Chen et al. (2021), section 4.1. It needs GPUs and licensed corpora: see docs/recipes.md.
name: pgc-paper
preset: paper  # 4/6/6 layers; pre-training for 500K updates of 8K tokens
data_root: data
shards: 16

corpora:
  gigaword-zh:
    source: gigaword-zh/data
    licensed: Chinese Gigaword, fourth edition (LDC2009T27)
  gigaword-en:  # the paper's LDC2012T21 is the annotated edition, which docmt does not read
    source: gigaword-en/data
    licensed: English Gigaword, fifth edition (LDC2011T07)

  ldc-train:  # each of the seven has a format of its own
    source: ldc-zh-en/train.zh
    target: ldc-zh-en/train.en
    licensed: >-
      LDC2002T01, LDC2004T07, LDC2005T06, LDC2005T10, LDC2009T02, LDC2009T15 and LDC2010T03,
      join them into one corpus (a sentence a line, a blank line between documents)
  mt02:
    source: nist/mt02.zh.sgm
    target: nist/mt02.en*.sgm
    licensed: NIST OpenMT 2002 from the LDC (docs/recipes.md says how to name its files)
  mt03:
    source: nist/mt03.zh.sgm
    target: nist/mt03.en*.sgm
    licensed: NIST OpenMT 2003 from the LDC (docs/recipes.md says how to name its files)
  mt04:
    source: nist/mt04.zh.sgm
    target: nist/mt04.en*.sgm
    licensed: NIST OpenMT 2004 from the LDC (docs/recipes.md says how to name its files)
  mt05:
    source: nist/mt05.zh.sgm
    target: nist/mt05.en*.sgm
    licensed: NIST OpenMT 2005 from the LDC (docs/recipes.md says how to name its files)
  mt06:
    source: nist/mt06.zh.sgm
    target: nist/mt06.en*.sgm
    licensed: NIST OpenMT 2006 from the LDC (docs/recipes.md says how to name its files)
  mt08:
    source: nist/mt08.zh.sgm
    target: nist/mt08.en*.sgm
    licensed: NIST OpenMT 2008 from the LDC (docs/recipes.md says how to name its files)

  es-train:
    source: iwslt/en-es.tgz::en-es/train.tags.en-es.en
    target: iwslt/en-es.tgz::en-es/train.tags.en-es.es
    licensed: &wit3 the IWSLT 2014 release from wit3.fbk.eu
  es-dev:
    source: iwslt/en-es.tgz::en-es/*.TED.dev2010.*.en.xml
    target: iwslt/en-es.tgz::en-es/*.TED.dev2010.*.es.xml
    licensed: *wit3
  es-test:
    source: iwslt/en-es.tgz::en-es/*.TED.tst201[012].*.en.xml
    target: iwslt/en-es.tgz::en-es/*.TED.tst201[012].*.es.xml
    licensed: *wit3

  ted-train:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/train.tags.en-de.en
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/train.tags.en-de.de
    checksums: &ted
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz: md5:d8a32cfc002a4f12b17429cfa78050e6
  ted-dev:  # dev2010 and tst2010 to tst2015
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/*.TED.*.en.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/de/en-de.tgz::en-de/*.TED.*.de.xml
    checksums: *ted
  ted-test:  # tst2016 and tst2017; the references are in the reverse archive
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz::en-de/*.TED.tst201[67].*.en.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz::de-en/*.TED.tst201[67].*.de.xml
    checksums:
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz: md5:b68e7097b179491f6c466ef41ad72b9b
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz: md5:e3f5b2a075a2da1a395c8b60bf1e9be1

  news-train:  # News Commentary v11
    source: http://www.casmacat.eu/corpus/news-commentary/aligned.tgz::aligned/German-English/English
    target: http://www.casmacat.eu/corpus/news-commentary/aligned.tgz::aligned/German-English/German
  news-dev:
    source: https://statmt.org/wmt15/test.tgz::test/newstest2015-ende-src.en.sgm
    target: https://statmt.org/wmt15/test.tgz::test/newstest2015-ende-ref.de.sgm
    checksums:
      https://statmt.org/wmt15/test.tgz: md5:67e3beca15e69fe3d36de149da0a96df
  news-test:
    source: https://data.statmt.org/wmt16/translation-task/test.tgz::test/newstest2016-ende-src.en.sgm
    target: https://data.statmt.org/wmt16/translation-task/test.tgz::test/newstest2016-ende-ref.de.sgm
    checksums:
      https://data.statmt.org/wmt16/translation-task/test.tgz: md5:3d809cd0c2c86adb2c67034d15c4e446

  # The paper names no English-Russian training set. This is the one that the suites were made for.
  subtitles-train:
    source: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/en_train
    target: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/ru_train
    tokenized: true
  subtitles-dev:
    source: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/en_dev
    target: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/ru_dev
    tokenized: true
  subtitles-test:
    source: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/en_test
    target: https://www.dropbox.com/s/5drjpx07541eqst/acl19_good_translation_wrong_in_context.zip?dl=1::*/context_aware/ru_test
    tokenized: true

languages:
  zh: {monolingual: gigaword-zh, merges: 30000, casing: keep}
  en: {monolingual: gigaword-en, merges: 30000, casing: truecase}

# Not in the paper, and used only by the optional system below. The translator has learnt from other data than the LDC's.
synthetic:
  gigaword-back: {corpus: gigaword-en, language: en, translator: Helsinki-NLP/opus-mt-en-zh, sentences: 780000}

tasks:
  zh-en:
    source: zh
    target: en
    train: ldc-train
    dev: mt06
    test: [mt02, mt03, mt04, mt05, mt08]
    merges: 25000
    casing: lowercase  # the paper's BLEU is case-insensitive for this task only
    paper: pgc-zh-en
  en-es:
    {source: en, target: es, train: es-train, dev: es-dev, test: es-test, merges: 25000, paper: pgc-en-es}
  en-de-ted:
    {source: en, target: de, train: ted-train, dev: ted-dev, test: ted-test, merges: 25000, paper: pgc-en-de-ted}
  en-de-news:
    {source: en, target: de, train: news-train, dev: news-dev, test: news-test, merges: 25000, paper: pgc-en-de-news}
  en-ru:
    source: en
    target: ru
    train: subtitles-train
    dev: subtitles-dev
    test: subtitles-test
    merges: 25000
    suites: [deixis, lex_cohesion, ellipsis_infl, ellipsis_vp]
    paper: pgc-en-ru

# The default target. `tables` adds the other models and the ablations.
systems:
  transformer:
  pgc4nmt:
  pgc4nmt+pgc:
  # back-translated: {model: pgc4nmt, train: [ldc-train, gigaword-back], tasks: [zh-en], baseline: pgc4nmt}
decoding: {beam: 5, overlap: 0}  # as in the papers, context stops where a long document is cut

tables:
  include: [pgc_table1, pgc_table2, pgc_table3, pgc_table4, pgc_figure4, pgc_figure5]
  tasks:
    pgc_table1: [zh-en, en-es, en-de-ted, en-de-news]
    pgc_table4: [zh-en]
    pgc_figure4: [zh-en, en-es, en-de-ted, en-de-news]
    pgc_figure5: [zh-en]  # an English task would add two pre-training runs
