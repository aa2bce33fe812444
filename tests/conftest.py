"""Every test gets a scratch home and an environment built from nothing."""
