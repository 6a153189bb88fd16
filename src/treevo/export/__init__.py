"""A Tree as text, DOT, JSON or a drawing."""
