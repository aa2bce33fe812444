"""The public API of Segue."""
