# A headless Ctrl+C leaves the call `scheduled`, exactly as a kill does.
ENDINGS = {"user-interrupt": ("interrupted", "killed")}
