import base64
import random
import tomllib
from pathlib import Path

import pytest

from converters import tokens

PROSE = tomllib.loads(Path(__file__).with_name("prose.toml").read_text(encoding="utf-8"))


def ratios(name):
    return [tokens.of_text(PROSE[name]["text"]) / count for count in PROSE[name]["counts"]]


@pytest.mark.parametrize("name", ["English", "Chinese", "Japanese", "Russian", "Korean", "Arabic"])
def test_the_estimate_is_a_little_over_every_vocabulary(name):
    assert 1 <= min(ratios(name)) <= max(ratios(name)) <= 1.6


@pytest.mark.parametrize("name", sorted(PROSE.keys() - {"Ukrainian", "Thai"}))
def test_where_vocabularies_differ_it_is_a_little_over_the_highest_count(name):
    assert 1 <= min(ratios(name)) <= 1.6


def test_scripts_that_share_their_first_bytes_with_others_are_further_out():
    assert 0.7 <= min(ratios("Ukrainian")) <= max(ratios("Ukrainian")) <= 1.6
    assert 1 <= min(ratios("Thai")) <= 2.3


def test_base64_is_not_underrated():
    assert tokens.of_text(base64.b64encode(random.Random(0).randbytes(3000)).decode()) >= 3000


@pytest.mark.parametrize("character", ["A", "🎉", "世"])
def test_a_long_text_is_summed_without_overflow(character):
    assert tokens.of_text(character * 100_000) == pytest.approx(
        100 * tokens.of_text(character * 1000), rel=0.01
    )
