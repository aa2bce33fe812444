import pytest

from tray.desktop import menu
from tray.desktop.menu import MenuItem, Numbering


@pytest.fixture
def done(monkeypatch):
    monkeypatch.setattr(menu, "start_action", lambda action: action())
    return []


def entry(done, key, deed=None, **options):
    return MenuItem(key, "Resume", lambda: done.append(deed or key), **options)


def test_a_click_follows_its_entry_to_a_new_position_and_runs_the_newest_action(done):
    numbering = Numbering()
    (old,) = numbering.assign([entry(done, "a")])
    numbering.assign([entry(done, "b"), entry(done, "a", "new a")])
    numbering.click(old.number)
    assert done == ["new a"]


def test_a_click_on_an_entry_that_has_gone_does_nothing(done):
    numbering = Numbering()
    (old,) = numbering.assign([entry(done, "a")])
    numbering.assign([entry(done, "b")])
    numbering.click(old.number)
    assert done == []


def test_one_key_under_two_parents_is_two_entries(done):
    numbering = Numbering()
    one, two = (MenuItem(name, name, children=[entry(done, "resume", name)]) for name in ("one", "two"))
    old = numbering.assign([one, two])
    numbering.assign([two, one])
    numbering.click(old[0].children[0].number)
    assert done == ["one"]


def test_siblings_that_share_a_key_work_but_never_stand_in_for_each_other(done):
    numbering = Numbering()
    twins = [entry(done, "same", "first"), entry(done, "same", "second")]
    old = numbering.assign(twins)
    new = numbering.assign(twins[::-1])
    numbering.click(old[0].number)
    numbering.click(new[0].number)
    assert done == ["second"]


def test_nothing_runs_in_or_under_a_disabled_entry(done):
    numbering = Numbering()
    off, parent = numbering.assign(
        [
            entry(done, "off", enabled=False),
            MenuItem("parent", "", children=[entry(done, "in")], enabled=False),
        ]
    )
    numbering.click(off.number)
    numbering.click(parent.children[0].number)
    assert done == []
