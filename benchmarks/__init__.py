"""Measurements of speed, memory and false alarms. They are run by hand, not in CI: see docs/performance.md."""
