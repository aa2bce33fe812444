"""All that the person chose, the standing order and the ignores included."""
