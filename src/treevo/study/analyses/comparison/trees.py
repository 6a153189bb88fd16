"""The trees fitted on all rows: as rules, as drawings, and on their Pareto fronts."""

import re

import pandas as pd
from matplotlib.figure import Figure

from treevo.export.front import plot_front
from treevo.study import style, text
from treevo.study.analyses.comparison import plan, report
from treevo.study.study import Study
from treevo.tree import Tree

FEWEST_DRAWN, MOST_DRAWN = 3, 4
NODES_SHOWN = 127
TELLING_LEAVES = 8  # enough to show structure, and few enough to read at the width of a page
COLUMNS = ["dataset", "method", "leaves", "training_error", "json"]
NO_TREE = "No learner of this study is one of treevo's, so no tree was evolved."


def fronts(study: Study) -> pd.DataFrame:
    if not any(plan.trees(study)):
        return pd.DataFrame(columns=COLUMNS)
    return study.rows("comparison", "trees")[COLUMNS]


def table(fronts: pd.DataFrame) -> pd.DataFrame:
    chosen = fronts.dropna(subset="json")
    rules = [Tree.from_json(saved).to_text() for saved in chosen["json"]]
    names = {"dataset": "data set", "method": "learner", "training_error": "training error"}
    return chosen.assign(rules=rules)[[*COLUMNS[:-1], "rules", "json"]].rename(columns=names)


def rules(fronts: pd.DataFrame) -> str:
    sections = []
    for name, learner, leaves, error, saved in fronts.dropna(subset="json").to_numpy():
        shown = Tree.from_json(saved).to_text(NODES_SHOWN)
        # Longer than any run of backticks in a user's names, which would otherwise end the block.
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", shown)))
        sections.append(
            f"**{text.markdown(name)}**, by {text.markdown(learner)}: {report.leaves(leaves)}, "
            f"wrong on {error:.1%} of the rows it was fitted on.\n\n{fence}text\n{shown}\n{fence}"
        )
    return "\n\n".join(sections) or NO_TREE


def drawn(study: Study, fronts: pd.DataFrame) -> dict[str, Tree]:
    """The user's own data sets, and then those whose trees are of a size that reads well."""
    chosen = fronts.dropna(subset="json").set_index("dataset")
    own = [data.name for data in study.datasets if data.path and data.name in chosen.index]
    rest = (chosen["leaves"].drop(own) - TELLING_LEAVES).abs().sort_values(kind="stable")
    names = own[:MOST_DRAWN] + list(rest.index[: max(0, FEWEST_DRAWN - len(own))])
    return {name: Tree.from_json(chosen.loc[name, "json"]) for name in names}


def drawing(study: Study, fronts: pd.DataFrame) -> Figure:
    trees = drawn(study, fronts)
    if not trees:
        return _no_tree()
    heights = [_inches(tree) for tree in trees.values()]
    figure, panels = style.subplots(
        len(trees), 1, sum(heights), height_ratios=heights, squeeze=False
    )
    for axes, (name, tree) in zip(panels.flat, trees.items(), strict=True):
        tree.plot(axes, NODES_SHOWN).set_title(name)
    return figure


def front_figure(study: Study, fronts: pd.DataFrame) -> Figure:
    names = list(drawn(study, fronts))
    if not names:
        return _no_tree()
    figure, panels = style.subplots(1, len(names), 3.2, squeeze=False)
    for axes, name in zip(panels.flat, names, strict=True):
        front = fronts[fronts["dataset"] == name]
        leaves = [int(size) if size < 2**53 else size for size in front["leaves"]]
        chosen = leaves[front["json"].notna().argmax()]
        plot_front(leaves, front["training_error"].tolist(), chosen, axes).set_title(name)
    return figure


def _inches(tree: Tree) -> float:
    """`Tree.plot` may lay a tree of over 16 leaves on its side."""
    return 1 + (0.8 * tree.depth if tree.n_leaves <= 16 else 0.42 * min(tree.n_leaves, 32))


def _no_tree() -> Figure:
    figure, axes = style.subplots(height=0.6)
    axes.text(0, 0.5, NO_TREE)
    axes.set_axis_off()
    return figure
