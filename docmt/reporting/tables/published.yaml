# Figures printed in the two papers. docmt measured none of them.
# values: the paper's task -> metric (or suite) -> our name for the system -> figure

pgc_table1:
  source: Chen et al. (2021), Table 1
  values:
    pgc-zh-en:
      bleu: {transformer: 39.64, doct: 40.35, doct+pgc: 41.52, han: 40.83, han+pgc: 42.47, san: 41.01,
             san+pgc: 42.93, mcn: 40.90, mcn+pgc: 42.55, pgc4nmt: 40.96, pgc4nmt+pgc: 42.74}
      meteor: {transformer: 27.56, doct: 27.91, doct+pgc: 28.96, han: 28.49, han+pgc: 29.53, san: 28.37,
               san+pgc: 29.75, mcn: 28.39, mcn+pgc: 29.69, pgc4nmt: 28.61, pgc4nmt+pgc: 30.05}
    pgc-en-es:
      bleu: {transformer: 35.50, doct: 37.07, doct+pgc: 38.12, han: 37.35, han+pgc: 38.81, san: 38.11,
             san+pgc: 40.06, mcn: 37.44, mcn+pgc: 38.89, pgc4nmt: 37.80, pgc4nmt+pgc: 39.70}
      meteor: {transformer: 34.60, doct: 36.16, doct+pgc: 37.31, han: 36.50, han+pgc: 37.95, san: 37.09,
               san+pgc: 38.94, mcn: 36.51, mcn+pgc: 38.01, pgc4nmt: 36.62, pgc4nmt+pgc: 38.42}
    pgc-en-de-ted:
      bleu: {transformer: 23.02, doct: 24.00, doct+pgc: 24.95, han: 24.18, han+pgc: 25.33, san: 24.37,
             san+pgc: 26.18, mcn: 24.25, mcn+pgc: 25.74, pgc4nmt: 24.20, pgc4nmt+pgc: 25.83}
      meteor: {transformer: 43.66, doct: 44.69, doct+pgc: 45.26, han: 45.05, han+pgc: 46.14, san: 45.26,
               san+pgc: 46.97, mcn: 45.00, mcn+pgc: 46.59, pgc4nmt: 45.07, pgc4nmt+pgc: 46.71}
    pgc-en-de-news:
      bleu: {transformer: 22.03, doct: 23.08, doct+pgc: 24.33, han: 24.55, han+pgc: 25.81, san: 24.77,
             san+pgc: 26.49, mcn: 24.47, mcn+pgc: 26.20, pgc4nmt: 24.55, pgc4nmt+pgc: 26.15}
      meteor: {transformer: 41.37, doct: 42.40, doct+pgc: 43.51, han: 43.74, han+pgc: 44.91, san: 44.17,
               san+pgc: 45.58, mcn: 45.38, mcn+pgc: 46.95, pgc4nmt: 43.85, pgc4nmt+pgc: 45.50}

pgc_table2:
  source: Chen et al. (2021), Table 2
  values:
    pgc-zh-en: {parameters: {pgc: 95000000}, epochs: {pgc: 3.0}, seconds: {pgc: 252000}}  # 70 hours
    pgc-en-es: &english {parameters: {pgc: 89000000}, epochs: {pgc: 1.2}, seconds: {pgc: 270000}}  # 75 hours
    pgc-en-de-ted: *english
    pgc-en-de-news: *english
    pgc-en-ru: *english

pgc_table3:
  source: Chen et al. (2021), Table 3
  note: >-
    Every deixis source occurs twice with opposite answers, so a model that reads only source context, as
    PGC4NMT does, can reach at most 50.0. The paper does not say how it scored its 60.1 and 65.0.
    The same bound is 45.87 for lexical cohesion.
  values:
    pgc-en-ru:
      deixis: {transformer: 50.0, pgc4nmt: 60.1, pgc4nmt+pgc: 65.0}
      lex_cohesion: {transformer: 45.3, pgc4nmt: 46.0, pgc4nmt+pgc: 46.3}
      ellipsis_infl: {transformer: 52.0, pgc4nmt: 61.1, pgc4nmt+pgc: 63.7}
      ellipsis_vp: {transformer: 27.3, pgc4nmt: 35.5, pgc4nmt+pgc: 51.9}

pgc_table4:
  source: Chen et al. (2021), Table 4
  values:
    pgc-zh-en:
      bleu: {doct+pgc-sentence: 41.07, han+pgc-sentence: 41.33, san+pgc-sentence: 41.80,
             mcn+pgc-sentence: 41.69, pgc4nmt+pgc-sentence: 41.82,
             doct+pgc: 41.52, han+pgc: 42.47, san+pgc: 42.93, mcn+pgc: 42.55, pgc4nmt+pgc: 42.74}

bert_table1:
  source: Li et al. (2019), Table 1
  note: The paper's encoders are BERT-base with 6 layers, and with 12 in its last two rows.
  values:
    bert-zh-en:
      bleu: {nobert: 17.31, bert-doc-switches: 20.10, bert-doc-switches-deep: 20.59,
             bert-doc-switches-deep-mlm: 20.72}
    bert-fr-en:
      bleu: {nobert: 35.33, bert-doc-switches: 37.46, bert-doc-switches-deep: 38.10,
             bert-doc-switches-deep-mlm: 38.76}
    bert-es-en:
      bleu: {nobert: 37.01, bert-doc-switches: 39.53, bert-doc-switches-deep: 40.08,
             bert-doc-switches-deep-mlm: 40.31}

bert_table2:
  source: Li et al. (2019), Table 2
  values:
    bert-zh-en:
      bleu: {nobert: 12.19, bert: 13.23, bert-doc: 14.54, bert-doc-mask: 14.87, bert-doc-mask-seg: 15.00,
             bert-doc-switches: 15.30}

bert_table3:
  source: Li et al. (2019), Table 3
  values:
    bert-zh-en:
      bleu: {nobert: 12.19, nobert-prev: 12.29, nobert-doc: diverged, bert: 13.23, bert-prev: 15.54,
             bert-doc: 14.54, bert-prev-switches: 15.50, bert-doc-switches: 15.30}
