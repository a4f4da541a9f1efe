# Li et al. (2019), section 3.1. It needs GPUs, and one archive that you supply: see docs/recipes.md.
name: bert-paper
preset: paper
data_root: data
shards: 2

# The paper names no release of IWSLT. These are 2017's, and 2014's for Spanish.
corpora:
  zh-train:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/train.tags.zh-en.zh
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/train.tags.zh-en.en
    checksums: &zh
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz: md5:1c0ae40171d52593df8a6963d3828116
  zh-dev:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/*.TED.dev2010.*.zh.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/*.TED.dev2010.*.en.xml
    checksums: *zh
  zh-test:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/*.TED.tst201[0-3].*.zh.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/zh/en/zh-en.tgz::zh-en/*.TED.tst201[0-3].*.en.xml
    checksums: *zh

  fr-train:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/train.tags.fr-en.fr
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/train.tags.fr-en.en
    checksums: &fr
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz: md5:19927da9de0f40348cad9c0fc61642ac
  fr-dev:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/*.TED.dev2010.*.fr.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/*.TED.dev2010.*.en.xml
    checksums: *fr
  fr-test:
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/*.TED.tst2010.*.fr.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/fr/en/fr-en.tgz::fr-en/*.TED.tst2010.*.en.xml
    checksums: *fr

  es-train:
    source: iwslt/es-en.tgz::es-en/train.tags.es-en.es
    target: iwslt/es-en.tgz::es-en/train.tags.es-en.en
    licensed: &wit3 the IWSLT 2014 release from wit3.fbk.eu
  es-dev:
    source: iwslt/es-en.tgz::es-en/*.TED.dev2010.*.es.xml
    target: iwslt/es-en.tgz::es-en/*.TED.dev2010.*.en.xml
    licensed: *wit3
  es-test:
    source: iwslt/es-en.tgz::es-en/*.TED.tst201[012].*.es.xml
    target: iwslt/es-en.tgz::es-en/*.TED.tst201[012].*.en.xml
    licensed: *wit3

tasks:
  zh-en:
    source: zh
    target: en
    train: zh-train
    dev: zh-dev
    test: zh-test
    casing: lowercase  # the score that the paper compares with here is case-insensitive
    bert: google-bert/bert-base-chinese
    paper: bert-zh-en
  fr-en:
    source: fr
    target: en
    train: fr-train
    dev: fr-dev
    test: fr-test
    bert: google-bert/bert-base-multilingual-cased
    paper: bert-fr-en
  es-en:
    source: es
    target: en
    train: es-train
    dev: es-dev
    test: es-test
    bert: google-bert/bert-base-multilingual-cased
    paper: bert-es-en

# Width, heads and FFN follow the checkpoint, in the decoder too.
schedules:
  default: {updates: 300000, batch_tokens: 3072}

# The default target: Table 1. `tables` adds the ablations.
systems: [nobert, bert-doc-switches, bert-doc-switches-deep, bert-doc-switches-deep-mlm]
decoding: {beam: 4, length_penalty: 1.0, overlap: 0}  # as in the papers, context stops where a long document is cut

tables:
  include: [bert_table1, bert_table2, bert_table3]
  tasks:
    bert_table2: [zh-en]
    bert_table3: [zh-en]
