# `opencode run` dies on SIGINT without recording anything. Esc in the interface is recorded, and tested here.
ENDINGS = {"user-interrupt": ("interrupted", "killed")}
