"""Finding a task by its words."""
