# The libraries that the jobs need. docmt itself is not listed: jobs run the copy that started
# the workflow. docs/cluster.md says how to get a CUDA build of PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.13
  - filelock
  - jieba=0.42.1
  - jinja2
  - langcodes
  - matplotlib-base
  - numpy
  - pandas
  - pydantic>=2
  - pyyaml
  - requests
  - sacrebleu=2.6
  - safetensors
  - scipy
  - snowballstemmer
  - tokenizers
  - tqdm
  - transformers>=5
  - pip
  - pip:
      - opencc==1.4.2
      - sacremoses==0.2.0
      - subword-nmt==0.3.8
