"""A session and its uncommitted work in one file. Whatever is read from one is untrusted."""
