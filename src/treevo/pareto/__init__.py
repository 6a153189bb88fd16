"""The practical learner: it evolves the best tree of each size, and chooses one."""
