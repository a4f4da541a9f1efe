"""A chat model that transformers runs here. Its files are read as data, and its chat template runs in a sandbox."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import regex
import torch

from docmt.checkpoints.files import CONFIG, read_json, weight_files
from docmt.checkpoints.hub import locate, locate_file
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.nn.device import explain_memory, uses_bf16
from docmt.systems.chat.base import ChatModel, ChatRequest, Messages, Reply

BATCH_TOKENS = 8192  # of the prompts and replies that are run at once
_JOINER = "\u2060"  # inside a special token's name, it makes that ordinary text
# With these, transformers would fetch and run a kernel that the checkpoint names.
_KERNEL_SETTING = regex.compile(r'"\w*_implementation\w*":\s*(?:\{|"[^"]*/)|"quantization_config"')


def is_chat_model(name: str) -> bool:
    """Whether this folder or hub name holds a decoder-only language model."""
    with suppress(DocmtError):  # opening it as a translator will say what is wrong
        config = read_json(locate_file(name, CONFIG))
        return "text_config" in config or "ForCausalLM" in str(config.get("architectures"))
    return False


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        with explain_memory(f"{name} does not fit. Try --precision bf16, or serve it with llama.cpp or vLLM."):
            yield
    except DocmtError:
        raise
    except Exception as error:  # several libraries raise here, and share no base class
        raise DocmtError(f"{name}: {str(error).strip().partition(chr(10))[0]}") from None


class LocalModel(ChatModel):
    def __init__(self, name: str, device: torch.device) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name, self._device = name, device
        self._folder = locate(name, self._check_config)
        self._check_config(self._folder)
        self._weights = weight_files(self._folder)
        if {file.suffix for file in self._weights} != {".safetensors"}:
            raise DocmtError(f"{name}: a chat model needs its weights as safetensors, since a pickle can run code.")
        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        with _blamed_on(name):
            config = transformers.AutoConfig.from_pretrained(self._folder, **safely)
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(self._folder, **safely)
        if not self._tokenizer.chat_template:
            raise DocmtError(f"{name}: has no chat template. Choose the model's instruction-tuned version.")
        self._positions = getattr(config.get_text_config(), "max_position_embeddings", None) or 10**9
        special = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        self._special = regex.compile(r"\L<names>", names=[text for text in special if len(text) > 1] or ["\0\0"])
        self._loaded: Any = None

    def _check_config(self, folder: Path) -> None:
        if _KERNEL_SETTING.search(json.dumps(read_json(folder / CONFIG))) or (folder / "adapter_config.json").exists():
            raise DocmtError(
                f"{self._name}: it is quantised, is an adapter or names a kernel, so loading it could fetch and run "
                "code. Serve it with llama.cpp or vLLM, and give its `endpoint`."
            )

    def _dtype(self, search: Search) -> torch.dtype:
        return torch.bfloat16 if uses_bf16(self._device, search.precision) else torch.float32

    def identity(self, search: Search) -> object:
        files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in self._weights]
        return [str(self._folder.resolve()), files, str(self._tokenizer.chat_template), str(self._dtype(search))]

    def _network(self, dtype: torch.dtype) -> Any:
        """The weights are read when they are first needed, and again if another precision is."""
        from transformers import AutoModelForCausalLM, GenerationConfig

        if self._loaded is None or self._loaded.dtype != dtype:
            self._loaded = None
            safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False, "use_safetensors": True}
            with _blamed_on(self._name):
                found: Any = AutoModelForCausalLM.from_pretrained(
                    self._folder, dtype=dtype, output_loading_info=True, **safely
                )
                network, report = found
                if report["missing_keys"]:  # which transformers would fill at random
                    raise DocmtError(f"{self._name}: its weights lack {min(report['missing_keys'])}.")
                self._loaded = network.to(self._device).eval()
            ends = network.generation_config.eos_token_id
            ends = [self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
            ends = [token for token in dict.fromkeys(ends) if token is not None]
            # The model's own settings would sample.
            network.generation_config = GenerationConfig(do_sample=False, eos_token_id=ends, pad_token_id=ends[0])
        return self._loaded

    def _as_text(self, text: str) -> str:
        return self._special.sub(lambda found: found[0][0] + _JOINER + found[0][1:], text)

    def _ids(self, messages: Messages) -> list[int]:
        messages = [message | {"content": self._as_text(message["content"])} for message in messages]
        with _blamed_on(f"{self._name}, in its chat template"):
            text = self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        return self._tokenizer.encode(text, add_special_tokens=False)

    def fits(self, question: ChatRequest) -> bool:
        return len(self._ids(question.messages)) + question.max_tokens <= self._positions

    def _generate(self, network: Any, prompts: list[list[int]], limits: list[int]) -> list[Reply]:
        ends, width = network.generation_config.eos_token_id, max(map(len, prompts))
        ids = torch.tensor([[ends[0]] * (width - len(prompt)) + prompt for prompt in prompts], device=self._device)
        mask = torch.tensor(
            [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=self._device
        )
        last = width + torch.tensor(limits, device=self._device)
        output = network.generate(
            ids,
            attention_mask=mask,
            max_new_tokens=max(limits),
            stopping_criteria=[lambda written, scores, **_: written.shape[1] >= last],
        )
        replies = []
        for written, limit in zip(output[:, width:].tolist(), limits, strict=True):
            length = next((place for place, token in enumerate(written[:limit]) if token in ends), limit)
            text = self._tokenizer.decode(written[:length], clean_up_tokenization_spaces=False)
            replies.append(Reply(text.replace(_JOINER, ""), truncated=length == limit))
        return replies

    def reply(self, questions: Sequence[ChatRequest], search: Search) -> list[Reply]:
        prompts, limits = [self._ids(one.messages) for one in questions], [one.max_tokens for one in questions]
        waiting = sorted(range(len(questions)), key=lambda n: -len(prompts[n]) - limits[n])
        found: dict[int, Reply] = {}
        while waiting:
            longest = len(prompts[waiting[0]]) + limits[waiting[0]]
            size = max(1, min(search.batch_sentences, BATCH_TOKENS // longest))
            batch, waiting = waiting[:size], waiting[size:]
            network = self._network(self._dtype(search))
            with explain_memory("Lower --batch-sentences or --context."):
                replies = self._generate(network, [prompts[n] for n in batch], [limits[n] for n in batch])
            found.update(zip(batch, replies, strict=True))
        return [found[n] for n in range(len(questions))]

    @torch.inference_mode()
    def score(self, messages: Messages, replies: Sequence[str]) -> list[float]:
        """Always in fp32, since rounding would decide close pairs. The replies share one pass over the prompt."""
        network, (*prompt, last) = self._network(torch.float32), self._ids(messages)
        end = network.generation_config.eos_token_id[0]
        rows = [[last, *self._tokenizer.encode(self._as_text(text), add_special_tokens=False), end] for text in replies]
        ids = torch.tensor([row + [end] * (max(map(len, rows)) - len(row)) for row in rows], device=self._device)
        with explain_memory("Lower the context."):
            first = network(torch.tensor([prompt], device=self._device), use_cache=True, logits_to_keep=1)
            name = "cache" if "cache" in first else "past_key_values"  # transformers renamed it
            first[name].reorder_cache(torch.zeros(len(rows), dtype=torch.long, device=self._device))
            logits = network(ids[:, :-1], **{name: first[name]}).logits  # [replies, tokens, vocabulary]
        scores = logits.log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0]
        return [float(own[: len(row) - 1].sum()) for own, row in zip(scores, rows, strict=True)]
