"""The keys of a study file, their types and their ranges. The defaults are in config/paper.yaml."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
)

from treevo.study.analyses import NAMES

Item = TypeVar("Item")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if repeated := [value for at, value in enumerate(values) if value in values[:at]]:
        raise ValueError(f"lists {repeated[0]!r} twice")
    return values


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,79}", name):
        raise ValueError(
            f"names a folder, so it takes up to 80 letters, digits, '_', '.' and '-', and starts "
            f"with a letter or digit; got {name!r}"
        )
    return name


def _known_analysis(name: str) -> str:
    if name not in NAMES:
        raise ValueError(f"has no {name!r}.{hint(name, NAMES)} Choose from {', '.join(NAMES)}")
    return name


def hint(wrong: str, candidates: Any) -> str:
    """A sentence that offers the nearest candidate, or nothing if none is near."""
    nearest = get_close_matches(wrong, list(candidates), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


Count = Annotated[int, Field(ge=1, le=10**12)]
Sample = Annotated[int, Field(ge=2, le=10**12)]
Text = Annotated[str, BeforeValidator(lambda v: str(v) if type(v) in (int, float) else v)]
Several = Annotated[
    list[Item], BeforeValidator(_listed), Field(min_length=1), AfterValidator(_distinct)
]
Parameters = dict[str, Any]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, serialize_by_alias=True)


class OwnData(Section):
    """A user's file. Any further key is an option of `read_table`."""

    model_config = ConfigDict(extra="allow")
    path: Text
    name: Text | None = None


class LearnerSettings(Section):
    import_path: str = Field(alias="class")
    parameters: Parameters = {}
    tune: dict[str, Several[Any]] = {}
    raw: bool = False


class Semantic(Section):
    sizes: Several[Annotated[int, Field(ge=2, le=1000)]]
    instances: Sample
    mutations: Several[Literal["ifbm", "msbm", "fbm", "sgmp"]]
    max_generations: Count
    alphabet: Annotated[int, Field(ge=2, le=100)]
    classes: Annotated[int, Field(ge=2, le=100)]
    block_variables: Count | None
    accept_ties: bool


class Cost(Section):
    dataset: Text
    runs: Count
    weight_generations: Several[Count]


class Lazy(Section):
    instances: Several[Count]
    timed_repeats: Count


class Theory(Section):
    instances: Sample
    sgmp_sizes: Several[Sample]
    block_variables: Several[Count]
    caps: Several[Count]
    cap_instances: Sample


class Sensitivity(Section):
    tournament_sizes: Several[Count]
    node_penalties: Several[Annotated[float, Field(ge=0, le=1)]]
    readings: dict[Text, Parameters | None]


class Hardness(Section):
    instances: Sample
    repeats: Sample


class Generalisation(Section):
    variables: Annotated[int, Field(ge=3, le=12)]
    depths: Several[Count]
    training_rows: Several[Sample]
    repeats: Sample


class Scaling(Section):
    rows: Several[Annotated[int, Field(ge=20, le=10**8)]]
    columns: Annotated[int, Field(ge=4, le=1000)]
    repeats: Count


class Settings(Section):
    study: Annotated[Text, AfterValidator(_folder_name)]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    analyses: Several[Annotated[str, AfterValidator(_known_analysis)]]
    datasets: Several[
        Annotated[
            Annotated[str, Tag("<name>")] | Annotated[OwnData, Tag("<file>")],
            Discriminator(
                lambda entry: "<file>" if isinstance(entry, dict | OwnData) else "<name>"
            ),
        ]
    ]
    folds: Sample
    repeats: Count
    sweep_repeats: Count
    job_seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    gp: Parameters
    semantic: Semantic
    learners: dict[Text, LearnerSettings | None]
    cost: Cost
    lazy: Lazy
    theory: Theory
    sensitivity: Sensitivity
    hardness: Hardness
    generalisation: Generalisation
    scaling: Scaling
