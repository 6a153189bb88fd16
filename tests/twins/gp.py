"""The 2017 GP in plain Python, drawing the same random numbers as the kernels.

A tree is a class, or a tuple (rule, passing, failing). A rule is (column, low, high).
"""

from collections import Counter
from math import ceil


def paths(tree):
    """The way to each node, in prefix order."""
    if not isinstance(tree, tuple):
        return [()]
    return [(), *((side, *path) for side in (1, 2) for path in paths(tree[side]))]


def subtree(tree, path):
    return subtree(tree[path[0]], path[1:]) if path else tree


def replaced(tree, path, new):
    if not path:
        return new
    parts = list(tree)
    parts[path[0]] = replaced(tree[path[0]], path[1:], new)
    return tuple(parts)


def depth(tree):
    return max(map(len, paths(tree)))


def predict(tree, cells):
    while isinstance(tree, tuple):
        (column, low, high), passing, failing = tree
        tree = passing if low <= cells[column] <= high else failing
    return tree


def by_majority(tree, examples):
    """`examples` are the (cells, label) that reach this node."""
    if not isinstance(tree, tuple):
        counts = Counter(label for _, label in examples)
        return max(sorted(counts), key=counts.get, default=tree)
    rule, passing, failing = tree
    sides = {True: [], False: []}
    for cells, label in examples:
        sides[predict((rule, True, False), cells)].append((cells, label))
    return (rule, by_majority(passing, sides[True]), by_majority(failing, sides[False]))


def even_thresholds(cells, count):
    step = (max(cells) - min(cells)) / count
    return [min(cells) + step / 2 + index * step for index in range(count)]


class Evolution:
    """`options` has the classifier's parameters; `rules` holds a list for each column."""

    def __init__(self, options, rules, rows, labels, rng):
        self.options, self.rules, self.rows, self.labels = options, rules, rows, labels
        self.rng, self.evaluations = rng, 0
        self.unit = options.lazy_instances if options.weight_step == "sample" else len(rows)
        if options.weight_step == "none":
            self.unit = 1
        self.mass, self.picks = [self.unit] * len(rows), [0] * len(rows)
        self.issue()
        self.owed, self.candidates, self.estimate = [], [], None
        split = options.initial_root == "split" or not options.replace_root
        self.trees = [self.grow(options.max_depth, split) for _ in range(options.population_size)]
        if options.leaf_labels != "random":
            self.trees = [self.labelled(tree) for tree in self.trees]

    def any_of(self, items):
        return items[int(self.rng.random() * len(items))]

    def any_class(self):
        return self.any_of(range(max(self.labels) + 1))

    def any_rule(self):
        return self.any_of(self.any_of(self.rules))

    def any_path(self, tree, with_root):
        if self.options.node_choice == "uniform":
            return self.any_of(paths(tree)[0 if with_root else 1 :])
        path = () if with_root else (self.any_of((1, 2)),)
        while isinstance(subtree(tree, path), tuple) and self.any_of(range(len(paths(tree)))):
            path += (self.any_of((1, 2)),)
        return path

    def grow(self, room, must_split=False):
        room = min(room, self.options.initial_depth)
        if room and (must_split or self.rng.random() < self.options.split_probability):
            return (self.any_rule(), self.grow(room - 1), self.grow(room - 1))
        return self.any_class()

    def labelled(self, tree):
        self.evaluations += len(self.rows)
        return by_majority(tree, list(zip(self.rows, self.labels, strict=True)))

    def misses(self, tree, rows):
        self.evaluations += len(rows)
        return [row for row in rows if predict(tree, self.rows[row]) != self.labels[row]]

    def fitness(self, tree, misses, rows):
        counted = paths(tree)
        if self.options.penalty_counts == "leaves":
            counted = [path for path in counted if not isinstance(subtree(tree, path), tuple)]
        return misses / rows + self.options.node_penalty * len(counted)

    def scored(self, index):
        """A tree's misses and fitness on all rows, and the tree."""
        tree, rows = self.trees[index], range(len(self.rows))
        misses = len(self.misses(tree, rows))
        return misses, self.fitness(tree, misses, len(rows)), tree

    def describe(self):
        """The population's row in the history."""
        spent = self.evaluations
        misses, fitness, _ = zip(*map(self.scored, range(len(self.trees))), strict=True)
        self.evaluations = spent
        accuracy = [1 - count / len(self.rows) for count in misses]
        nodes, best = [len(paths(tree)) for tree in self.trees], fitness.index(min(fitness))
        row = {"max_accuracy": max(accuracy), "distinct_trees": len(set(self.trees))}
        for name, values in {"fitness": fitness, "accuracy": accuracy, "nodes": nodes}.items():
            row |= {f"best_{name}": values[best], f"mean_{name}": sum(values) / len(values)}
        if self.estimate is not None:
            row |= {"elite_fitness": fitness[0], "elite_accuracy": accuracy[0]}
            row["elite_estimate"] = self.estimate
        return row

    def issue(self):
        self.worth = ceil(sum(self.mass) / len(self.mass))
        self.tickets = [
            (row, floor)
            for row, mass in enumerate(self.mass)
            for floor in range(0, mass, self.worth)
        ]

    def cover(self, row):
        held = sum(owner == row for owner, _ in self.tickets) * self.worth
        self.tickets += [(row, floor) for floor in range(held, self.mass[row], self.worth)]
        if len(self.tickets) > 3 * len(self.rows):
            self.issue()

    def draw(self):
        while True:
            ticket, part = divmod(self.rng.random() * len(self.tickets), 1)
            row, floor = self.tickets[int(ticket)]
            if part * self.worth < self.mass[row] - floor:
                self.picks[row] += 1
                return row

    def raise_weights(self):
        for row, missed in self.owed:
            self.mass[row] += missed and self.options.weight_step != "none"
        for row, _ in self.owed:
            self.cover(row)
        self.owed = []

    def judge(self, indices, sample):
        """The misses of each of these trees, which raise the weights."""
        missed = [self.misses(self.trees[index], sample) for index in indices]
        self.owed += [(row, row in rows) for rows in missed for row in sample]
        if self.options.weight_update == "tournament":
            self.raise_weights()
        return [len(rows) for rows in missed]

    def lazy_tournament(self, contestants, sample):
        size = self.options.lazy_instances
        entries = [(index, 0) for index in contestants]
        for end in range(size, size * (2 + self.options.tie_rounds), size):
            indices = [index for index, _ in entries]
            if self.options.lazy_sample == "contestant":
                new = [self.judge([i], [self.draw() for _ in range(size)])[0] for i in indices]
            else:
                sample += [self.draw() for _ in range(end - len(sample))]
                new = self.judge(indices, sample[end - size : end])
            scored = [
                (self.fitness(self.trees[index], old + more, end), index, old + more)
                for (index, old), more in zip(entries, new, strict=True)
            ]
            leaders = {}
            for entry in scored:
                if entry[0] <= min(scored)[0] + 1e-12:
                    leaders.setdefault(self.trees[entry[1]], entry)
            entries = [entry[1:] for entry in leaders.values()]
            if len(entries) == 1:
                break
        return next(iter(leaders.values()))[:2]

    def select(self):
        """The elite and the parents, as positions in the population."""
        options, everyone = self.options, range(len(self.trees))
        lazy = options.evaluation == "lazy"
        known = {} if lazy else {index: self.scored(index) for index in everyone}
        scores = {index: fitness for index, (_, fitness, _) in known.items()}
        winners, shared = [], []
        for _ in range(2 * ceil((len(everyone) - options.elite_size) / options.offspring)):
            contestants = [self.any_of(everyone) for _ in range(options.tournament_size)]
            if lazy:
                sample = shared if options.lazy_sample == "generation" else []
                score, winner = self.lazy_tournament(contestants, sample)
                scores[winner] = min(score, scores.get(winner, score))
            else:
                winner = min(contestants, key=scores.get)
            winners.append(winner)
        self.raise_weights()
        elite = sorted(sorted(scores), key=scores.get)[: options.elite_size]
        elite += elite[:1] * (options.elite_size - len(elite))
        if lazy and options.lazy_elite == "rescored":
            rivals = sorted({*range(options.elite_size), *elite})
            known = {index: self.scored(index) for index in rivals}
            scores = {index: fitness for index, (_, fitness, _) in known.items()}
            elite = sorted(rivals, key=scores.get)[: options.elite_size]
        self.estimate = scores[elite[0]] if elite else None
        if options.final_from == "run":
            entrants = elite[:1] if lazy else everyone
            self.candidates += [known.get(index) or self.scored(index) for index in entrants]
        return elite, winners

    def cross(self, one, other):
        cut, other_cut = (self.any_path(tree, self.options.replace_root) for tree in (one, other))
        if self.rng.random() >= self.options.crossover_probability:
            return [one, other]
        first = replaced(one, cut, subtree(other, other_cut))
        second = replaced(other, other_cut, subtree(one, cut))
        limit = self.options.max_depth
        return [
            first if depth(first) <= limit else one,
            second if depth(second) <= limit else other,
        ]

    def mutate(self, tree):
        if self.rng.random() >= self.options.mutation_probability:
            return tree
        options = self.options
        path = self.any_path(tree, options.replace_root or options.root_test == "mutable")
        old, coin = subtree(tree, path), self.rng.random()
        regrow = options.mutation == "subtree" or (options.mutation == "both" and coin >= 0.5)
        if regrow and (path or options.replace_root):
            grown = self.grow(options.max_depth - len(path), options.initial_root == "split")
            return replaced(tree, path, grown)
        new = (self.any_rule(), *old[1:]) if isinstance(old, tuple) else self.any_class()
        return replaced(tree, path, new)

    def step(self):
        elite, parents = ([self.trees[index] for index in chosen] for chosen in self.select())
        children = []
        for pair in zip(parents[::2], parents[1::2], strict=True):
            children += self.cross(*pair)[: self.options.offspring]
        children = [self.mutate(tree) for tree in children[: len(self.trees) - len(elite)]]
        if self.options.leaf_labels == "majority":
            children = [self.labelled(tree) for tree in children]
        self.trees = elite + children

    def final_tree(self):
        candidates = list(self.candidates)
        if self.options.evaluation != "lazy" or self.options.lazy_final == "rescored":
            candidates += map(self.scored, range(len(self.trees)))
        if not candidates:
            return self.trees[0]
        first = 0 if self.options.final_by == "accuracy" else 1
        return min(candidates, key=lambda candidate: candidate[first:2])[2]
