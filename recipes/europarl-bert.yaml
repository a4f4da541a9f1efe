# Table 2 of Li et al. (2019) with a 2-layer BERT, on English to French speeches. Its target is `tables`.
name: europarl-bert
preset: laptop
data_root: data/corpora
shards: 2

corpora:
  europarl-train: {source: europarl-fr-en/train.en.gz, target: europarl-fr-en/train.fr.gz}
  europarl-dev: {source: europarl-fr-en/dev.en.gz, target: europarl-fr-en/dev.fr.gz}
  europarl-test: {source: europarl-fr-en/test.en.gz, target: europarl-fr-en/test.fr.gz, max_documents: 20}

tasks:
  en-fr:
    source: en
    target: fr
    train: europarl-train
    dev: europarl-dev
    test: europarl-test
    merges: 3000
    bert: google/bert_uncased_L-2_H-128_A-2

schedules:
  default: {updates: 1200, validate_every: 600, average: 1, loaded_rate: 0.5}

systems: [nobert, bert, bert-doc, bert-doc-mask, bert-doc-mask-seg, bert-doc-switches]
tables: {include: [bert_table2]}

decoding: {length_penalty: 1.0, overlap: 0}  # as in the papers, context stops where a long document is cut
gain_sentences: 50
