"""The base class of all settings, and reading them from YAML with errors that name the key and the likely fix."""

import re
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from docmt.errors import DocmtError, suggest

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
MAX_YAML_DEPTH = 50
MAX_YAML_VALUES = 100_000  # with every alias written out


def _check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(f"{name!r} becomes a folder name, so use only letters, digits and _ . + -")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


def by_name(entries: Any) -> Any:
    """Let a list of names stand for a mapping from each name to empty settings."""
    if isinstance(entries, list) and all(isinstance(name, str) for name in entries):
        entries = dict.fromkeys(entries)
    return {name: entry or {} for name, entry in entries.items()} if isinstance(entries, dict) else entries


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=(), serialize_by_alias=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    raise ValueError(f"unknown key {key!r}. {suggest(str(key), known)}")
        return data


SettingsT = TypeVar("SettingsT", bound=BaseModel)


def validate(kind: type[SettingsT], data: Any, where: str) -> SettingsT:
    """Build settings, or raise one error that lists every wrong key under `where`."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise DocmtError("\n".join(_explain(problem, where) for problem in error.errors())) from None


def _explain(problem: Any, where: str) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        message = "this key is required"
    elif problem["type"] == "string_type" and isinstance(problem["input"], bool | int | float):
        message = f"YAML read this as {problem['input']!r}; put it in quotes"
    elif problem["type"] != "value_error":
        message += f" (found {problem['input']!r})"
    return ": ".join(part for part in (where, key, message) if part)


class _LimitError(yaml.MarkedYAMLError):
    """YAML that is valid, but too deep or too large for a config."""


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML would silently keep the last, and a file too big to walk."""

    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self.depth = 0
        self.extents: dict[yaml.Node, tuple[int, int]] = {}  # each finished node's values and levels

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark, is_alias = self.peek_event().start_mark, self.check_event(yaml.AliasEvent)
        too_deep = _LimitError(problem=f"nested more than {MAX_YAML_DEPTH} levels deep", problem_mark=mark)
        if self.depth > MAX_YAML_DEPTH:
            raise too_deep
        self.depth += 1
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if not is_alias:
            children = [] if isinstance(node, yaml.ScalarNode) else node.value
            pairs = isinstance(node, yaml.MappingNode)
            inner = [self.extents[child] for child in (chain.from_iterable(children) if pairs else children)]
            self.extents[node] = 1 + sum(values for values, _ in inner), max((n + 1 for _, n in inner), default=0)
        elif node not in self.extents:
            raise _LimitError(problem="this alias stands inside its own anchor", problem_mark=mark)
        values, levels = self.extents[node]
        if self.depth + levels > MAX_YAML_DEPTH:
            raise too_deep
        if values > MAX_YAML_VALUES:
            problem = f"holds more than {MAX_YAML_VALUES:,} values, once its aliases are written out"
            raise _LimitError(problem=problem, problem_mark=mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, where: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.reader.ReaderError as error:
        number = text[: error.position].count(b"\n") + 1 if isinstance(text, bytes) else 1
        raise DocmtError(f"{where}, line {number}: not plain UTF-8 text ({error.reason}). Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        kind = "" if isinstance(error, _LimitError) else "not valid YAML: "
        raise DocmtError(f"{where}{line}: {kind}{error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise DocmtError(f"{where}: not valid YAML: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of settings, in UTF-8, or in UTF-16 with a byte order mark."""
    content = parse_yaml(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        raise DocmtError(f"{path}: holds no settings. Expected lines such as `key: value`.")
    return content


def merged(base: Any, changes: Any) -> Any:
    """`base` with `changes` applied. Mappings are merged at every depth, as Snakemake does with --config."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def from_argument(kind: type[SettingsT], argument: str) -> SettingsT:
    """Settings from a command line: inline YAML or JSON in braces, or the path of a YAML file."""
    if argument.lstrip().startswith("{"):
        return validate(kind, parse_yaml(argument, "settings"), "settings")
    return validate(kind, read_yaml(Path(argument)), argument)


def differences(old: Any, new: Any, key: str = "") -> list[str]:
    """The dotted keys at which two sets of settings differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = sorted(old.keys() | new.keys())
        return [line for k in keys for line in differences(old.get(k), new.get(k), f"{key}.{k}".lstrip("."))]
    return [] if old == new else [key]
