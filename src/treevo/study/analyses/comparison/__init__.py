"""All learners on shared folds."""
