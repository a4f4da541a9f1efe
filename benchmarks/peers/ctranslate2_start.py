"""One sentence with CTranslate2 and transformers' tokenizer. Runs in the peers' environment, in the task's folder.

python ctranslate2_start.py CHECKPOINT SENTENCE [--without-torch]
"""

import sys

if "--without-torch" in sys.argv:  # both libraries import it if it is installed
    sys.modules["torch"] = None

import ctranslate2
import transformers

tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
pieces = tokenizer.convert_ids_to_tokens(tokenizer.encode(f"translate English to German: {sys.argv[2]}"))
[result] = ctranslate2.Translator("converted").translate_batch([pieces], beam_size=5)
print(tokenizer.decode(tokenizer.convert_tokens_to_ids(result.hypotheses[0])))
