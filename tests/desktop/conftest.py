from .fixtures import desktop, start_desktop, windows  # noqa: F401
