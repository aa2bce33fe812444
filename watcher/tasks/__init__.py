"""The one engine for all that happens with nobody there: fold the log, gather the facts, decide, and act."""
