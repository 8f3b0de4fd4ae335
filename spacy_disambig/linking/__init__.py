"""From spans to entities: a table of candidates for each, its constraints and features, the model and the policy."""
