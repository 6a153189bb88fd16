"""Reading a study file: laying it over the defaults, and saying plainly what is wrong with it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from treevo.files import project_root
from treevo.study import project
from treevo.study.errors import SWEEP_HINT, StudyError, hint
from treevo.study.settings import Settings, listed

DEFAULTS = Path("config", "paper.yaml")

_TEXT_KEYS = {"study", "notebooks", "dataset", "missing"}
_NAMING_KEYS = {"path", "name", "target", "sheet", "drop", "categorical", "encoding"}
_WORDS = {"true": True, "false": False, "null": None}


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, so a setting would be lost in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise yaml.YAMLError(
                    f"`{name}` is given twice, on lines {lines[name]} and {line}. "
                    "Keep one, with all that belongs under it."
                )
            lines[name] = line
        return node


def read_study_file(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise StudyError(f"Cannot read the study file {path}: {error}") from None
    if not isinstance(content, dict | None):
        raise StudyError(f"{path} must hold lines of the form `key: value`.")
    return content or {}


def load_settings(*changes: Mapping[str, Any], root: Path = Path()) -> Settings:
    """treevo's defaults, then the project's own config/paper.yaml, then each of the changes."""
    model: type[Settings] = project.module("settings").StudySettings
    # A project's `workflow` may be older than treevo, and lack a section.
    packaged = read_study_file(project_root() / DEFAULTS)
    defaults = {key: value for key, value in packaged.items() if key in model.model_fields}
    own = [read_study_file(root / DEFAULTS)] if (root / DEFAULTS).is_file() else []
    merged = _typed(defaults)
    for change in map(_typed, (*own, *changes)):
        for path in listed(change.pop("replace", [])):
            _empty(merged, str(path))
        merged = _merge(merged, change)
    try:
        return model.model_validate(_without_dropped(merged))
    except ValidationError as error:
        problems = error.errors(include_url=False)
        raise StudyError("\n".join(_explain(problem, defaults) for problem in problems)) from None


def dump_settings(settings: Settings, root: Path = Path()) -> str:
    """A study file that names every key, and loads as these very settings."""
    content, defaults = settings.model_dump(), load_settings(root=root).model_dump()
    replaced = list(_departing(content, defaults))
    directive = {"replace": replaced} if replaced else {}
    return yaml.safe_dump(directive | content, sort_keys=False, allow_unicode=True)


def differences(ours: Any, theirs: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each key on which two dumps of settings differ, with both values."""
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        for name in dict.fromkeys([*ours, *theirs]):
            yield from differences(ours.get(name), theirs.get(name), f"{key}.{name}".lstrip("."))
    elif ours != theirs:
        yield key, ours, theirs


def _departing(ours: Any, defaults: Any, path: str = "") -> Iterator[str]:
    """The sections in which merging would bring back an entry of the defaults, or their order."""
    if isinstance(ours, Mapping) and isinstance(defaults, Mapping) and "class" not in ours:
        if list(ours)[: len(defaults)] != list(defaults):
            yield path
        else:
            for name, value in defaults.items():
                yield from _departing(ours[name], value, f"{path}.{name}".lstrip("."))


def _empty(merged: dict[str, Any], path: str) -> None:
    section: Any = merged
    for name in path.split("."):
        sections = [key for key, value in section.items() if isinstance(value, dict)]
        if name not in sections:
            raise StudyError(f"`replace` has no section {path!r}.{hint(name, sections)}")
        section = section[name]
    section.clear()


def _has_named_entries(path: tuple[str, ...]) -> bool:
    """Whether `null` drops an entry of this section. Elsewhere it is a value."""
    match path:
        case ["learners"] | ["lazy", "fresh_readings"]:
            return True
        case ["sensitivity", "readings" | "factors"] | ["sensitivity", "factors", _]:
            return True
    return False


def _merge(base: Any, change: Any, path: tuple[str, ...] = ()) -> Any:
    # A learner of another class must not inherit the parameters of the one it replaces.
    if not isinstance(base, Mapping) or not isinstance(change, Mapping) or "class" in change:
        return change
    for name, entry in change.items():
        if entry is None and name not in base and _has_named_entries(path):
            raise StudyError(
                f"`{path[-1]}` has no {name!r} to drop.{hint(str(name), map(str, base))}"
            )
    return {**base, **{key: _merge(base.get(key), change[key], (*path, key)) for key in change}}


def _without_dropped(value: Any, path: tuple[str, ...] = ()) -> Any:
    if not isinstance(value, Mapping):
        return value
    kept = (name for name in value if value[name] is not None or not _has_named_entries(path))
    return {name: _without_dropped(value[name], (*path, name)) for name in kept}


def _typed(value: Any, key: Any = None) -> Any:
    """Nested `--config` values arrive as text, and so does YAML's 1e6."""
    if key in _TEXT_KEYS:
        return value
    if key == "datasets":
        return [_file_entry(each) for each in listed(value)]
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
    advice = f" {SWEEP_HINT}" if isinstance(problem["input"], list) and problem["input"] else ""
    return f"`{key}`: {problem['msg']}; got {problem['input']!r}.{advice}"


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
