# What monolingual documents give t5-small, English to German. The workflow downloads everything. See docs/recipes.md.
# The TED talks are from IWSLT 2017 (WIT3, CC BY-NC-ND 3.0). The windows were chosen by ctxpro (Wicks and Post 2023),
# and the monolingual ones are OpenSubtitles text. docmt leaves out those that overlap ContraPro.
name: monolingual
preset: cpu

corpora:
  ted-windows: &ted  # 8,347 windows of four sentences
    source: https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.text.en
    context: https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.context.en
    target: https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.text.de
    target_context: https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.context.de
    checksums:
      https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.text.en: sha256:f61b9369812946deb2907d7c391a04f4085aa405952073de73ffa9ef99513af2
      https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.context.en: sha256:6a761705f8ef3099cce7088223c556c708613efbe5d4d56e2c97dff1b7970098
      https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.text.de: sha256:a1e1f6bd8872ab91595a61df1638f4d4a29f54bf21e8ee41657b88cb828ad0b7
      https://raw.githubusercontent.com/Pawel-M/context-mt-attention-analysis/c176756c376d9892994fd032525d0392b7b7fdea/data/ctxpro_iwslt2017ende/ctx3/ctxpro.context.de: sha256:018fc9fc1a9e5423ec009fd9296644af48df06a85c297dc4128abefc9c45b1be
  ted-pairs: {<<: *ted, format: sentences}  # the same sentences, each without its context
  ted-test:  # tst2016 and tst2017; the references are in the reverse archive
    source: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz::en-de/*.TED.tst201[67].*.en.xml
    target: https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz::de-en/*.TED.tst201[67].*.de.xml
    checksums:
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/en/de/en-de.tgz: md5:b68e7097b179491f6c466ef41ad72b9b
      https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-ted-test/texts/de/en/de-en.tgz: md5:e3f5b2a075a2da1a395c8b60bf1e9be1
  german-windows:  # ctxpro chose these for their pronouns, so they teach more than ordinary text would
    source:
      - https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/animacy.opensubtitles.de-en.dev
      - https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/animacy.opensubtitles.de-en.devtest
      - https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/paper/inputs/mini.animacy.opensubtitles.de-en.test
    checksums:
      https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/animacy.opensubtitles.de-en.dev: sha256:c4f4e4c6a54a23a9799753c6907d5bc50d915c33a3cfa8a10013628441c4d609
      https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/animacy.opensubtitles.de-en.devtest: sha256:735fe697ecc3f5e1b063b82fedbae5773ea0decfaea4f32553059a78776cf069
      https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/paper/inputs/mini.animacy.opensubtitles.de-en.test: sha256:b401e78003317572bee43c090a7c59694104ada0dbfbcf73c8ce27bf75d3438c
  english-windows:  # chosen in the same way
    source:
      - https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/gender.opensubtitles.en-de.dev
      - https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/gender.opensubtitles.en-de.devtest
    checksums:
      https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/gender.opensubtitles.en-de.dev: sha256:a7f7ab6365418ef02acf207b5fe082ab6c8b7bb05c9976c1a21391ba0f1da0bd
      https://raw.githubusercontent.com/rewicks/ctxpro/9023459e68cda3a6a7d12f1341772c18e2e1ea96/release/inputs/gender.opensubtitles.en-de.devtest: sha256:68c2e06eb81276db1896e1f47dd9024c410b0eedc4e2ac1478fcccf8917177b1

synthetic:
  german-back:
    corpus: german-windows
    language: de
    translator: google/flan-t5-base
    prompt: "translate German to English: "
    sentences: 3000
    last_sentences: 2
    split_sentences: false
    context_weight: 0.95  # the translations are poor, so learn little from them but what context changes
  english-forward:
    corpus: english-windows
    language: en
    system: transformer
    sentences: 3000
    last_sentences: 2
    split_sentences: false

languages:
  en: {monolingual: english-windows}

tasks:
  en-de:
    source: en
    target: de
    train: ted-windows
    holdout: {sentences: 200}  # the dev set
    test: ted-test
    backbone: google-t5/t5-small
    suites: contrapro

schedules:
  default: {updates: 150, learning_rate: 0.002}
  pretraining: {updates: 150}
models:
  concat: {options: {sentences: 1, context_loss: 0, max_tokens: 64}}

systems:
  transformer: {train: ted-pairs, seeds: [1, 2, 3]}
  back-translated: {model: concat, train: {ted-pairs: 0.6, german-back: 0.4}, seeds: [1, 2, 3]}
  parallel: {model: concat}
  both: {model: concat, train: {ted-windows: 0.8, german-back: 0.2}}
  forward-translated: {model: concat, train: {ted-pairs: 0.6, english-forward: 0.4}}
  pgc4nmt+pgc: {train: ted-pairs, baseline: transformer}

decoding: {beam: 1, fast: true}
gain_sentences: 0
generated_items: 500
tables:
  include: [context, differences]
