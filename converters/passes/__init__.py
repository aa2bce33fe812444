"""Pure functions from a Session to a Session, one to a file."""
