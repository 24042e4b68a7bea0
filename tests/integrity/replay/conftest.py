import pytest

from audits.integrity.replay import Replayer
from audits.rowsets import FixtureFolder, Limits
from tests.integrity.replay.shop import case_of, create, slot_of


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixtures")
    create(folder / "shop.sqlite")
    return folder


@pytest.fixture(scope="module")
def databases(root):
    with FixtureFolder(root) as folder:
        yield lambda db_id: [] if db_id == "gone" else folder.databases(db_id)


@pytest.fixture(scope="module")
def check(databases):
    """The slot for one candidate."""
    with Replayer(databases, Limits(seconds=60)) as replayer:

        def checked(*arguments, **options):
            [(case, replay)] = replayer.replays([case_of(*arguments, **options)])
            return slot_of(case, replay)

        yield checked
