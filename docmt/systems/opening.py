"""Opening any system by its name: a model folder, a published translator, or a chat model, local or served."""

from typing import TYPE_CHECKING, TypeAlias

from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.systems.base import System
from docmt.systems.chat.prompt import Prompt
from docmt.systems.chat.system import ChatSystem, ChatTranslator
from docmt.systems.settings import ChatSettings, TranslatorSettings

if TYPE_CHECKING:
    from docmt.models.folder import TrainedModel

Loaded: TypeAlias = "TrainedModel | ChatTranslator"


def load(
    settings: TranslatorSettings,
    source_language: str | None,
    target_language: str | None,
    device: str = "auto",
    model_class: str | None = None,
) -> Loaded:
    """The slow half of `open_system`, for a caller that searches one model in several ways."""
    name = settings.model
    if settings.endpoint:  # which needs no torch
        from docmt.systems.chat.served import ServedModel

        prompt = _prompt(name, settings, source_language, target_language)
        return ChatTranslator(ServedModel(name, settings), prompt, settings)

    from docmt.checkpoints.backbones import open_model
    from docmt.nn.device import choose_device
    from docmt.systems.chat.local import LocalModel, is_chat_model

    if is_chat_model(name):
        prompt = _prompt(name, settings, source_language, target_language)
        return ChatTranslator(LocalModel(name, choose_device(device)), prompt, settings)
    trained = open_model(name, choose_device(device), source_language, target_language, model_class)
    if settings.changed:
        raise DocmtError(f"{name}: not a chat model, so `{next(iter(settings.changed))}` does not apply.")
    return trained


def _prompt(name: str, settings: ChatSettings, source_language: str | None, target_language: str | None) -> Prompt:
    if not source_language or not target_language:
        raise DocmtError(f"{name}: a chat model needs both languages (--source-language and --target-language).")
    return Prompt(settings, source_language, target_language)


def as_system(loaded: Loaded, search: Search, tokenized: bool = False) -> System:
    if isinstance(loaded, ChatTranslator):
        return ChatSystem(loaded, search)
    from docmt.systems.model import ModelSystem

    return ModelSystem(loaded, search, tokenized)


def open_system(
    settings: TranslatorSettings,
    source_language: str | None,
    target_language: str | None,
    search: Search,
    device: str = "auto",
    model_class: str | None = None,
) -> System:
    device = "cpu" if search.needs_cpu and device == "auto" else device
    return as_system(load(settings, source_language, target_language, device, model_class), search)
