"""Anthropic: its wire format, its counting, and its models' names and cache rules."""
