# A docmt experiment. `docmt plan` lists what is missing, and `docmt run` runs it.
# Lines that start with "#" show optional settings. A misspelt key stops the run before any job starts.

name: my-experiment  # everything is written under results/my-experiment/
data_root: data      # relative corpus paths start here

# Raw text, plain or compressed: a sentence a line, a blank line between documents.
# Other formats are recognised too; `docmt inspect FILE` shows how a file is read.
corpora:
  my-train: {source: train.en, target: train.de}
  # my-dev: {source: dev.en, target: dev.de}
  # my-test: {source: test.en, target: test.de}
  # my-mono: {source: mono.en}

# Source languages. BPE and PGC pre-training use the monolingual corpus, or else the training source.
# languages:
#   en: {monolingual: my-mono, merges: 30000, casing: truecase}

tasks:
  en-de:
    source: en
    target: de
    train: my-train  # a name, or a list of names
    # dev: my-dev  # without dev and test, whole documents are held out from train
    # test: my-test
    # merges: 25000  # BPE merges of the target side
    # casing: truecase  # or keep

preset: cpu  # small models that train on a CPU; `gpu` has large ones, and `paper` the published settings

# Also: doct, han, san, mcn, concat, gtransformer. NAME+pgc starts from a pre-trained PGC model.
# `copy` gives the source back, which shows the floor of each score.
systems: [copy, transformer, pgc4nmt, pgc4nmt+pgc]
seeds: [1]  # each system is trained once for each seed

gpus: 1     # processes in each training job; above 1, it uses torchrun
threads: 1  # CPU threads of each process
