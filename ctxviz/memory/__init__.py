"""Ways to remember what no longer fits: a summary, a record and a search."""
