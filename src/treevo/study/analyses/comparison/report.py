"""Scores, sizes, times and tests. The study's first learner is the one the others are held to."""

import pandas as pd

from treevo.study import paired, text
from treevo.study.analyses.comparison import differences
from treevo.study.analyses.comparison.plan import learners_of
from treevo.study.statistics import ALPHA
from treevo.study.study import Study

MEASURES = {
    "accuracy": "accuracy",
    "f_score": "F-score",
    "training_accuracy": "training accuracy",
    "leaves": "leaves",
}
SECONDS = "CPU seconds a fit"


def learners(study: Study) -> pd.DataFrame:
    def listed(settings: dict[str, object]) -> str:
        return ", ".join(f"{name}={value}" for name, value in settings.items())

    return pd.DataFrame(
        {
            "learner": name,
            "class": learner.import_path.rpartition(".")[2],
            "parameters": listed(dict(learner.parameters)) or "defaults",
            "tuned on the training rows": listed(dict(learner.tune)),
        }
        for name, learner in study.learners.items()
    )


def protocol(study: Study) -> str:
    settings = study.settings
    return (
        f"On {text.counted(len(study.datasets), 'data set')}, each learner is tested on the same "
        f"{settings.folds} folds, with {text.counted(settings.repeats, 'seed')} for each fold."
    )


def by_dataset(rows: pd.DataFrame) -> pd.DataFrame:
    means = rows.groupby(["dataset", "method"], sort=False)[list(MEASURES)].mean()
    return means.rename(columns=MEASURES).rename_axis(["data set", "learner"]).reset_index()


def scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Every data set has as many rows as any other, so each counts once."""
    means = rows.groupby("method", sort=False)[list(MEASURES)].mean()
    return means.rename(columns=MEASURES).rename_axis("learner").reset_index()


def accuracy_by_dataset(rows: pd.DataFrame) -> pd.DataFrame:
    means = paired.dataset_means(rows, "accuracy")
    return means.rename_axis(index="accuracy on", columns=None).reset_index()


def unbeaten(rows: pd.DataFrame) -> str:
    trees = scores(rows).dropna(subset="leaves").round(12)
    if trees.empty:
        return "None of these learners is a single tree, so there are no leaves to count."
    kept = [
        f"{tree.learner} ({tree.accuracy:.3f} with {leaves(tree.leaves)})"
        for tree in trees.sort_values("leaves", kind="stable").itertuples()
        if not ((trees["accuracy"] > tree.accuracy) & (trees["leaves"] <= tree.leaves)).any()
    ]
    return f"Going by the means, each of these is beaten by no smaller tree: {text.listing(kept)}."


def tests(rows: pd.DataFrame) -> pd.DataFrame:
    tables = [
        differences.against(rows, measure, rows["method"].iloc[0]).assign(measure=MEASURES[measure])
        for measure in ("accuracy", "f_score")
    ]
    table = pd.concat(tables).rename(columns={"method": "learner"})
    digits = dict.fromkeys(["difference", differences.LOW, differences.HIGH], 3)
    return table[["measure", *table.columns[:-1]]].round(digits)


def verdict(rows: pd.DataFrame) -> str:
    """The first method's accuracy against every other's, each with its mean."""
    means = rows.groupby("method")["accuracy"].transform("mean")
    rows = rows.assign(method=rows["method"] + means.map(" ({:.3f})".format))
    baseline = rows["method"].iloc[0]
    above, below, rest = differences.sides(differences.against(rows, "accuracy", baseline))
    phrases = {
        "clearly more accurate than": below,
        "clearly less accurate than": above,
        "not clearly different from": rest,
    }
    found = [f"{phrase} {text.listing(names)}" for phrase, names in phrases.items() if names]
    return f"On test rows, {text.markdown(baseline)} is {'; '.join(found) or 'without a rival'}."


def friedman(rows: pd.DataFrame) -> str:
    p = paired.friedman_p(paired.dataset_means(rows, "accuracy"))
    if pd.isna(p):
        return (
            "Friedman's test needs three learners and two data sets that do not all tie, so here "
            "the ranks are only a description."
        )
    found = "finds" if p < ALPHA else "does not find"
    return f"At {ALPHA:.0%}, Friedman's test {found} that the ranks differ ({text.p_value(p)})."


def semantic_rows(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """The first semantic learner's rows, then those of its rivals. Empty if there is none."""
    semantic = learners_of(study, "SemanticTreeClassifier")[:1]
    rivals = learners_of(study, "GPTreeClassifier", "DecisionTreeClassifier") if semantic else []
    return pd.concat([rows[rows["method"].isin(names)] for names in (semantic, rivals)])


def semantic_tests(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    chosen = semantic_rows(study, rows)
    return tests(chosen) if len(chosen) else tests(rows).head(0)


def semantic_found(study: Study, rows: pd.DataFrame) -> str:
    chosen = semantic_rows(study, rows)
    if chosen.empty:
        return "This study has no `SemanticTreeClassifier` among its learners."
    *_, training, size = scores(chosen).iloc[0]
    return (
        f"{verdict(chosen)} It gets {training:.1%} of its training rows right, with "
        f"{leaves(size)} on average."
    )


def fit_seconds(rows: pd.DataFrame) -> pd.DataFrame:
    return paired.dataset_means(rows[rows["timed"]], "cpu_seconds")


def times(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    seconds = fit_seconds(rows)
    table = pd.DataFrame({SECONDS: seconds.mean(), "on its slowest data set": seconds.max()})
    for forest in learners_of(study, "RandomForestClassifier")[:1]:
        table[f"relative to {forest}"] = table[SECONDS] / table.loc[forest, SECONDS]
    return table.rename_axis("learner").reset_index()


def headline(study: Study) -> str:
    rows = study.rows("comparison", "folds")
    return (
        f"{text.counted(len(study.learners), 'learner')} ran on the same folds of "
        f"{text.counted(len(study.datasets), 'data set')}. {verdict(rows)} {unbeaten(rows)}"
    )


def leaves(count: float) -> str:
    return "1 leaf" if count == 1 else f"{text.number(count)} leaves"
