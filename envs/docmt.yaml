# The libraries that the jobs need. docmt itself is not listed: jobs run the copy that started
# the workflow. docs/cluster.md says how to get a CUDA build of PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.13
  - filelock
  - huggingface_hub
  - jieba=0.42.1
  - jinja2
  - langcodes
  - markdown-it-py
  - matplotlib-base
  - mdit-py-plugins
  - numpy
  - pandas
  - protobuf
  - pydantic>=2
  - pyyaml
  - regex
  - requests
  - sacrebleu=2.6
  - safetensors
  - scipy
  - sentencepiece
  - snowballstemmer
  - srt
  - tokenizers
  - tqdm
  - transformers>=5
  - pip
  - pip:
      - icu4py
      - opencc==1.4.2
      - sacremoses==0.2.0
      - subword-nmt==0.3.8
