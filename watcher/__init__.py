"""Which sessions exist, and which of them need attention."""
