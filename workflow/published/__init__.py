"""What the two papers print."""
