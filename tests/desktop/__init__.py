"""A virtual desktop, and Windows under Wine. Another folder gets the fixtures with this in its conftest.py:

from tests.desktop.fixtures import desktop, start_desktop, windows  # noqa: F401
"""
