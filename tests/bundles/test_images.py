"""Large images wait in a temporary file while a session is packed, and the bundle is the same for it."""

import base64
import gzip
import io
from random import Random

import pytest

from converters import ir
from converters.agents.kit.history import History
from converters.bundles import conversation, file_format, records
from converters.errors import SegueError
from converters.support.spool import Spool, spooling
from tests.transcripts import Transcript

FIRST, SECOND = (base64.b64encode(Random(seed).randbytes(50_000)).decode() for seed in range(2))
ODD = ['"\\\n é' * 10_000, "[,{" * 10_000, "c21hbGw="]


def part(data):
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


@pytest.fixture
def pictured(project):
    transcript = Transcript(project).prompt([{"type": "text", "text": "Like this."}, part(FIRST)])
    return transcript.call().result([part(data) for data in (SECOND, FIRST, *ODD)]).reply()


def encoded(transcript, spool=None):
    return b"".join(file_format.encode(records.Bundle(conversation.packed(transcript.read()), "x"), spool))


def document(bundle):
    return gzip.decompress(bundle.partition(b"\n")[2])


def test_the_images_are_not_held_and_the_document_is_the_same(pictured):
    with spooling() as spool:
        assert FIRST not in repr(pictured.read())
        spooled = encoded(pictured, spool)
    assert document(spooled) == document(encoded(pictured))


def test_the_command_packs_every_image(pictured, travel):
    with travel(pictured)[0].open("rb") as file:
        said, _, answers, _ = file_format.read(file).conversation.messages
    assert said.blocks[1].data == FIRST
    assert [image.data for image in answers.results[0].images] == [SECOND, FIRST, *ODD]


def test_every_reader_that_fills_a_history_spools(pictured):
    history = History()
    with spooling():
        history.user([ir.Image("image/png", FIRST)], None)
    assert FIRST not in repr(history.session(pictured.ref, None, ""))


def test_spooled_images_count_toward_the_limit(pictured, monkeypatch):
    monkeypatch.setattr(file_format, "MAX_SIZE", len(document(encoded(pictured))) - 1)
    with spooling() as spool, pytest.raises(SegueError, match="more than a bundle holds"):
        encoded(pictured, spool)


def test_an_image_stays_in_memory_when_the_disk_is_full():
    class Full(io.BytesIO):
        def write(self, data):
            return super().write(data[:100])

    image = ir.Image("image/png", FIRST)
    assert Spool(Full()).take(image) == image
