"""Whether semantic GP predicts inputs that it has not seen."""
