"""What a person can do: the one path for the menu, a notification, the command line and the Python API."""
