"""Keep up with a log that is still being written, and say what is likely to come next."""
