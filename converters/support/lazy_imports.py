"""Putting off an import. A listing asks every agent for its sessions, and needs no reader or writer."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module


class LazyModule:
    """Imports its module when one of its functions is first called."""

    def __init__(self, package: str, name: str) -> None:
        if name.startswith("_"):  # Python's own questions about the package
            raise AttributeError(name)
        self._module = cache(partial(import_module, f"{package}.{name}"))

    def __getattr__(self, function: str) -> Callable[..., object]:
        def call(*args: object, **options: object) -> object:
            return getattr(self._module(), function)(*args, **options)

        return call


@contextmanager
def lazily(package: str) -> Iterator[None]:
    """For a package's `__init__`. Inside, `from . import module` gives a `LazyModule`.

    mypy sees a plain import, and so checks each use. The name would hide the real module, so it lasts beyond
    the block only if it is an alias that begins with an underscore.
    """
    names = vars(sys.modules[package])
    names["__getattr__"] = partial(LazyModule, package)
    try:
        yield
    finally:
        del names["__getattr__"]
        for name, value in list(names.items()):
            if isinstance(value, LazyModule) and not name.startswith("_"):
                del names[name]
