"""Damaged sessions, and what Segue must make of them. `__main__` says how to run the fuzzer."""
