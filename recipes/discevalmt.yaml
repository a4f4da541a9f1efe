# DiscEvalMT's pronouns with t5-small and a small chat model, each without and with one sentence of context.
# Nothing is trained. The test set is the start of the other half of DiscEvalMT. Write it first:
#   docmt suite discevalmt-lexical --format jsonl --output data/corpora/discevalmt.jsonl
name: discevalmt
preset: cpu
data_root: data/corpora

corpora:
  lexical: {source: discevalmt.jsonl, max_documents: 4}

tasks:
  en-fr:
    source: en
    target: fr
    test: lexical
    suites: discevalmt-anaphora

systems:
  t5: {translator: google-t5/t5-small}
  t5-context: {translator: google-t5/t5-small, decoding: {context: 1}}
  chat: {translator: HuggingFaceTB/SmolLM2-135M-Instruct}
  chat-context: {translator: HuggingFaceTB/SmolLM2-135M-Instruct, decoding: {context: 1}, baseline: chat}

decoding: {beam: 2, precision: fp32, batch_sentences: 16}
