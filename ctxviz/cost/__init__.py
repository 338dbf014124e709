"""What requests cost: replayed, logged, or only imagined."""
