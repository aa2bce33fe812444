# SIGINT ends `pi -p` without a word in the file, just as a kill does.
ENDINGS = {"user-interrupt": ("interrupted", "killed")}
