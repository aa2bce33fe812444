"""What a session did to files, and what the work tree says about it now."""
