"""Masking credentials, and nothing else: hashes, ids, references to a secret and ordinary code stay as they are."""

from converters.secrets.masker import Masker
from converters.secrets.values import MASK

__all__ = ["MASK", "Masker"]
