"""The 2017 GP in plain Python, drawing the same random numbers as the kernels.

A tree is a class, or a tuple (rule, passing, failing). A rule is (column, low, high).
"""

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
        self.trees = [self.grow(options.max_depth) for _ in range(options.population_size)]

    def any_of(self, items):
        return items[int(self.rng.random() * len(items))]

    def any_class(self):
        return self.any_of(range(max(self.labels) + 1))

    def any_rule(self):
        return self.any_of(self.any_of(self.rules))

    def grow(self, room, root=True):
        room = min(room, self.options.initial_depth)
        must_split = root and self.options.initial_root == "split"
        if room and (must_split or self.rng.random() < 0.5):
            return (self.any_rule(), self.grow(room - 1, False), self.grow(room - 1, False))
        return self.any_class()

    def misses(self, tree, rows):
        self.evaluations += len(rows)
        return [row for row in rows if predict(tree, self.rows[row]) != self.labels[row]]

    def fitness(self, tree, misses, rows):
        counted = paths(tree)
        if self.options.penalty_counts == "leaves":
            counted = [path for path in counted if not isinstance(subtree(tree, path), tuple)]
        return misses / rows + self.options.node_penalty * len(counted)

    def full_fitness(self, index):
        tree, rows = self.trees[index], range(len(self.rows))
        return self.fitness(tree, len(self.misses(tree, rows)), len(rows))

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

    def lazy_tournament(self, contestants, sample):
        size = self.options.lazy_instances
        entries = [(index, 0) for index in contestants]
        for end in range(size, size * (2 + self.options.tie_rounds), size):
            sample += [self.draw() for _ in range(end - len(sample))]
            scored = []
            for index, misses in entries:
                missed = self.misses(self.trees[index], sample[end - size : end])
                for row in missed:
                    self.mass[row] += self.options.weight_step != "none"
                misses += len(missed)
                scored.append((self.fitness(self.trees[index], misses, end), index, misses))
            for row in sample[end - size : end]:
                self.cover(row)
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
        scores = {} if lazy else {index: self.full_fitness(index) for index in everyone}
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
        elite = sorted(sorted(scores), key=scores.get)[: options.elite_size]
        elite += elite[:1] * (options.elite_size - len(elite))
        if lazy and options.lazy_elite == "rescored":
            rivals = sorted({*range(options.elite_size), *elite})
            elite = sorted(rivals, key=self.full_fitness)[: options.elite_size]
        return elite, winners

    def cross(self, one, other):
        cut, other_cut = self.any_of(paths(one)), self.any_of(paths(other))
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
        path = self.any_of(paths(tree))
        old = subtree(tree, path)
        if self.rng.random() >= 0.5:
            return replaced(tree, path, self.grow(self.options.max_depth - len(path)))
        new = (self.any_rule(), *old[1:]) if isinstance(old, tuple) else self.any_class()
        return replaced(tree, path, new)

    def step(self):
        elite, parents = ([self.trees[index] for index in chosen] for chosen in self.select())
        children = []
        for pair in zip(parents[::2], parents[1::2], strict=True):
            children += self.cross(*pair)[: self.options.offspring]
        self.trees = elite + [
            self.mutate(tree) for tree in children[: len(self.trees) - len(elite)]
        ]

    def final_tree(self):
        if self.options.evaluation == "lazy" and self.options.lazy_final == "elite":
            return self.trees[0]
        return self.trees[min(range(len(self.trees)), key=self.full_fitness)]
