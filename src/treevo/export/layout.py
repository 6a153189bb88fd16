"""A tidy layout of boxes of any size: subtrees sit as close as their outlines allow."""

from collections.abc import Mapping, Sequence

from treevo.export.outline import Item

Contour = list[tuple[float, float]]  # a subtree's two edges on each level, from its root's middle


def spread(items: Sequence[Item], breadth: Mapping[Item, float], gap: float) -> dict[Item, float]:
    """The middle of each item along its level. Parents come first in `items`; the root is at 0."""
    offset: dict[Item, float] = {}
    contours: dict[Item, Contour] = {}
    for item in reversed(items):
        below: Contour = []
        for child in item.children:
            contour = contours.pop(child)
            facing = zip(below, contour, strict=False)
            offset[child] = max((end - start + gap for (_, end), (start, _) in facing), default=0)
            moved = _shifted(contour, offset[child])
            joined = [(start, end) for (start, _), (_, end) in zip(below, moved, strict=False)]
            below = joined + below[len(joined) :] + moved[len(joined) :]
        middle = offset[item.children[-1]] / 2 if item.children else 0
        for child in item.children:
            offset[child] -= middle
        contours[item] = [(-breadth[item] / 2, breadth[item] / 2), *_shifted(below, -middle)]

    position: dict[Item, float] = {}
    for item in items:
        position[item] = position[item.parent] + offset[item] if item.parent else 0
    return position


def _shifted(contour: Contour, by: float) -> Contour:
    return [(start + by, end + by) for start, end in contour]
