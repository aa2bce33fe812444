from tests.desktop.fixtures import desktop  # noqa: F401
