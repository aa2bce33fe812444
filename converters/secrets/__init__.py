"""Masking credentials, and nothing else: hashes, ids, references to a secret and ordinary code stay as they are.

The rules are Segue's own because masking runs in every handoff. On 500 KB of code they take about 0.03 s. With
their start-up, betterleaks-py took 0.2 s, detect-secrets 3.6 s and kingfisher-secret-scanner 4.7 s.
"""

from converters.secrets.masker import Masker
from converters.secrets.values import MASK

__all__ = ["MASK", "Masker"]
