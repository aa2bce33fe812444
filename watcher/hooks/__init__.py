"""Installing hooks in the agents, and reading their reports."""
