"""Tables I and II, Figures 1 and 2, and the check of Theorem 1."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from treevo.semantic.operators import Case, sgmp
from treevo.study import style, text
from treevo.study.analyses.operators import examples, plan, published
from treevo.study.analyses.operators.claims import CLAIMS
from treevo.study.analyses.operators.examples import distance, outputs, tree
from treevo.study.claims import verdict_table
from treevo.study.study import Study
from treevo.tree import Node

REPEATED_MUTATIONS = 20
CASE_TITLES = {
    Case.MATCHED_AT_LEAF: "ends at a leaf",
    Case.BRANCH_MISSING: "no such branch",
    Case.MATCHED_AT_SPLIT: "ends at a split",
    Case.LEAF_TOO_EARLY: "a leaf too early",
}


def table_1() -> pd.DataFrame:
    printed = published.TARGET_1, published.PARENT_1, published.OFFSPRING_1
    return _example_table(published.INPUTS_1, *examples.point_example(), *printed)


def table_2() -> pd.DataFrame:
    printed = published.TARGET_2, published.PARENT_2, published.OFFSPRING_2
    table = _example_table(published.INPUTS_2, *examples.block_example(), *printed)
    return table.drop(columns="parent, published")  # the parent was built from that column


def point_effect() -> str:
    before, after = (outputs(root, published.INPUTS_1) for root in examples.point_example())
    return (
        f"The parent has {text.counted(distance(before, published.TARGET_1), 'error')} and the "
        f"offspring {distance(after, published.TARGET_1)}. Their outputs differ in "
        f"{text.counted(distance(before, after), 'place')}."
    )


def figure_1() -> Figure:
    parent, offspring = examples.point_example()
    panels = {
        "Parent T": parent,
        "Offspring, in terms of T": examples.mutated(
            sgmp, examples.PLACEHOLDER, published.MUTATION_1
        ),
        "Offspring, written out": offspring,
    }
    figure, axes = style.subplots(1, 3, 3.0, width_ratios=(2, 3, 4))
    for ax, (title, root) in zip(axes, panels.items(), strict=True):
        tree(root).plot(ax).set_title(title, loc="center")
    return figure


def point_cost() -> str:
    parent, offspring = examples.point_example()
    later = tree(examples.mutated(sgmp, parent, *[published.MUTATION_1] * REPEATED_MUTATIONS))
    return (
        f"One mutation took the tree from {tree(parent).n_nodes} nodes to "
        f"{tree(offspring).n_nodes}. After {REPEATED_MUTATIONS} it would have {later.n_nodes:,}. "
        f"The library stores each repeated subtree once, so it holds that tree in "
        f"{later.n_stored_nodes} nodes, but nobody could read it."
    )


def block_limit() -> str:
    return (
        f"However FBM fills the blocks of this table, at least {examples.fewest_block_errors()} of "
        f"its {len(published.TARGET_2)} rows stay wrong."
    )


def figure_2() -> Figure:
    figure, grid = style.subplots(2, 4, 5.4, height_ratios=(2.2, 3), width_ratios=(4, 4, 4, 5))
    for (upper, lower), example in zip(grid.T, examples.case_examples(), strict=True):
        case, (symbols, output), parent, offspring = example
        condition = ", ".join(f"X{variable} = {symbol}" for variable, symbol in symbols.items())
        tree(parent).plot(upper).set_title(f"Case {case}: {CASE_TITLES[case]}", loc="center")
        tree(offspring).plot(lower).set_title(f"{condition} → {output}", loc="center")
    for ax, name in zip(grid[:, 0], ("parent", "offspring"), strict=True):
        ax.text(-0.05, 0.95, name, transform=ax.transAxes, rotation=90, ha="right", va="top")
    return figure


def check_design() -> str:
    spaces = text.listing(" × ".join(map(str, alphabets)) for alphabets in plan.SPACES)
    return (
        f"The check takes input spaces of {spaces} values. In each, it grows {plan.PARENTS} random "
        "parents for each mutation and applies every condition that the mutation could draw, with "
        "every class. It crosses as many pairs of parents under every conjunction of tests, and "
        "under some random sets of inputs. Each offspring is then asked about every input."
    )


def diagram(study: Study) -> pd.DataFrame:
    rows = study.rows("operators", "offspring")
    columns = {
        "offspring": ("commutes", "size"),
        "both routes agree": ("commutes", "sum"),
        "geometric": ("geometric", "sum"),
        "most outputs changed": ("changed", "max"),
    }
    return rows.groupby(rows.operator.str.upper(), sort=False).agg(**columns).reset_index()


def verdicts(study: Study) -> pd.DataFrame:
    return verdict_table(study, CLAIMS)


def headline(study: Study) -> str:
    rows = study.rows("operators", "offspring")
    matched = all(t["offspring"].equals(t["offspring, published"]) for t in (table_1(), table_2()))
    return (
        f"The operators {'give' if matched else 'do not give'} the outputs of the paper's two "
        f"worked examples. For {rows.commutes.sum():,} of {len(rows):,} offspring, each asked "
        "about every possible input, changing the tree had exactly the promised effect on its "
        "outputs."
    )


def _example_table(
    inputs: Sequence[Sequence[int]], parent: Node, offspring: Node, *printed: Sequence[int]
) -> pd.DataFrame:
    target, printed_parent, printed_offspring = printed
    columns = {
        "target": target,
        "parent": outputs(parent, inputs),
        "parent, published": printed_parent,
        "offspring": outputs(offspring, inputs),
        "offspring, published": printed_offspring,
    }
    return pd.DataFrame(inputs).rename(columns=lambda at: f"X{at + 1}").assign(**columns)
