"""Figure 1: the steps of genetic programming, as our loop takes them."""

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from treevo.gp.loop import OPERATORS
from treevo.study import style

DOES = {
    "evaluation": "score each tree",
    "selection": "hold tournaments,\nkeep the elite",
    "crossover": "swap subtrees",
    "mutation": "change a node",
}


def flowchart() -> Figure:
    figure, axes = style.subplots(height=2.5)
    steps = [
        ("start", "random trees"),
        *((operator, DOES[operator]) for operator in OPERATORS),
        ("stop?", "last generation"),
        ("result", "the best tree"),
    ]
    line = {"arrowstyle": "-|>", "color": style.INK, "shrinkA": 0, "shrinkB": 0}
    axes.add_patch(Rectangle((0.5, -0.95), 4.98, 1.8, color="#EBEBEB"))
    axes.text(0.56, 0.66, "the evolution loop", style="italic")
    for at, (name, does) in enumerate(steps):
        fill = (style.SKY, 0.6) if name == "evaluation" else "white"
        axes.add_patch(Rectangle((at - 0.41, -0.4), 0.82, 0.8, fc=fill, ec=style.INK))
        axes.text(at, 0.18, name, ha="center", va="center", weight="bold")
        axes.text(at, -0.14, does, ha="center", va="center", size=7.5)
        if at:
            axes.annotate("", (at - 0.41, 0), (at - 0.59, 0), arrowprops=line)
    axes.plot([5, 5, 1], [-0.4, -0.72, -0.72], color=style.INK, linewidth=1)
    axes.annotate("", (1, -0.4), (1, -0.72), arrowprops=line)
    axes.text(5.05, -0.62, "no")
    axes.text(5.5, 0.45, "yes", ha="center")
    axes.set(xlim=(-0.45, 6.45), ylim=(-1, 0.9))
    axes.set_axis_off()
    return figure
