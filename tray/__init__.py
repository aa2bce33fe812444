"""What a person touches: the icon, the notifications and the command line."""
