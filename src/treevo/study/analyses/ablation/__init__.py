"""What each part of the Pareto learner's search earns."""
