"""OpenAI: its two wire formats, its counting, and its models' names and cache rules."""
