"""Sessions in, sessions out: no threads, no interface and no state of our own."""
