"""Reading a study file: laying it over the defaults, and saying plainly what is wrong with it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from treevo.files import project_root
from treevo.study.errors import StudyError
from treevo.study.settings import Settings, hint

DEFAULTS = Path("config", "paper.yaml")

_TEXT_KEYS = {"study", "dataset", "missing"}
_NAMING_KEYS = {"path", "name", "target", "sheet", "drop", "categorical", "encoding"}
_WORDS = {"true": True, "false": False, "null": None}


def read_study_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise StudyError(f"Cannot read the study file {path}: {error}") from None
    if not isinstance(content, dict | None):
        raise StudyError(f"{path} must hold lines of the form `key: value`.")
    return content or {}


def load_settings(*changes: Mapping[str, Any], root: Path = Path()) -> Settings:
    """treevo's defaults, then the project's own config/paper.yaml, then each of the changes."""
    defaults = read_study_file(project_root() / DEFAULTS)
    own = [read_study_file(root / DEFAULTS)] if (root / DEFAULTS).is_file() else []
    merged = defaults
    for change in (*own, *changes):
        merged = _merge(merged, change)
    try:
        return Settings.model_validate(_typed(merged))
    except ValidationError as error:
        problems = error.errors(include_url=False)
        raise StudyError("\n".join(_explain(problem, defaults) for problem in problems)) from None


def dump_settings(settings: Settings) -> str:
    """A study file that names every key."""
    return yaml.safe_dump(settings.model_dump(), sort_keys=False, allow_unicode=True)


def _merge(base: Any, change: Any) -> Any:
    # A learner of another class must not inherit the parameters of the one it replaces.
    if not isinstance(base, Mapping) or not isinstance(change, Mapping) or "class" in change:
        return change
    return {**base, **{key: _merge(base.get(key), value) for key, value in change.items()}}


def _typed(value: Any, key: Any = None) -> Any:
    """Nested `--config` values arrive as text, and so does YAML's 1e6."""
    if key in _TEXT_KEYS:
        return value
    if key == "datasets":
        return [_file_entry(each) for each in (value if isinstance(value, list) else [value])]
    if isinstance(value, Mapping):
        return {name: _typed(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?\d+", value):
        return int(value)
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value):
        number = float(value)
        return int(number) if number.is_integer() and "e" in value.lower() else number
    return _WORDS.get(value.lower(), value)


def _file_entry(entry: Any) -> Any:
    """A column, a sheet or a file may well be called 2024."""

    def as_text(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(as_text, value))
        return str(value) if type(value) in (int, float) else value

    if not isinstance(entry, Mapping):
        return entry
    return {
        key: as_text(value) if key in _NAMING_KEYS else _typed(value, key)
        for key, value in entry.items()
    }


def _explain(problem: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    parts = [part for part in problem["loc"] if isinstance(part, str) and part[:1] != "<"]
    key = ".".join(parts)
    match problem["type"]:
        case "extra_forbidden":
            return f"Unknown key `{key}`.{_nearest_key(parts, defaults)}"
        case "missing":
            return f"`{key}` is missing."
        case "value_error":
            return f"`{key}` {problem['ctx']['error']}."
        case "model_type" | "dict_type":
            return f"`{key}` takes `key: value` pairs; got {problem['input']!r}."
    return f"`{key}`: {problem['msg']}; got {problem['input']!r}."


def _nearest_key(parts: list[str], defaults: Mapping[str, Any]) -> str:
    *parents, wrong = parts
    if parents[:1] == ["learners"]:
        return hint(wrong, ["class", "parameters", "tune", "raw"])
    # The right word in the wrong section is as likely as a misspelling; siblings win a tie.
    keys = sorted(_keys(defaults), key=lambda key: (key[:-1] != parents, len(key)))
    nearest = hint(wrong, {key[-1] for key in keys})
    for key in keys:
        if repr(key[-1]) in nearest:
            return f" Did you mean `{'.'.join(key)}`?"
    return " docs/studies.md lists the keys."


def _keys(section: Mapping[str, Any]) -> Iterator[list[str]]:
    for key, value in section.items():
        yield [key]
        if isinstance(value, Mapping) and key != "learners":
            yield from ([key, inner] for inner in value)
