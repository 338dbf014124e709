"""All that is known of each provider. `table` maps a model's name to its provider."""
