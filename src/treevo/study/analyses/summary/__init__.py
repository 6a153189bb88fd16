"""What held, what did not, and what is new."""
