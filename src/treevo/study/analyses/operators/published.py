"""The worked examples of Mambrini, Manzoni and Moraglio 2013. Variables and symbols count from 1.

A mutation is a condition, as {variable: symbol}, and an output.
"""

# Table I, Figure 1 and section II-C. The parent is IF X1 = 1 THEN 2 ELSE 3.
INPUTS_1 = ((1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (3, 2))
TARGET_1 = (2, 1, 3, 2, 4, 1)
PARENT_1 = (2, 3, 3, 2, 3, 3)
OFFSPRING_1 = (2, 3, 3, 2, 4, 3)
MUTATION_1 = ({1: 2, 2: 2}, 4)
PARENT_FITNESS, DISTANCE = 3, 1

# Table II, which gives the parent by its outputs alone.
INPUTS_2 = tuple((x1, x2, x3) for x1 in (1, 2) for x2 in (1, 2) for x3 in (1, 2, 3))
TARGET_2 = (4, 2, 1, 4, 2, 2, 2, 3, 3, 2, 1, 3)
PARENT_2 = (4, 2, 2, 4, 4, 3, 1, 4, 2, 2, 3, 3)
OFFSPRING_2 = (4, 2, 2, 4, 4, 3, 3, 3, 3, 2, 3, 3)
MUTATION_2 = ({1: 2, 2: 1}, 3)

# Figure 2, cases 1 to 4.
CASES = (({1: 1}, 3), ({1: 2}, 4), ({1: 1}, 3), ({1: 1, 2: 1, 3: 3}, 3))
