import pytest

from tests.commands.conftest import handaudit  # noqa: F401


@pytest.fixture(autouse=True)
def _real_transactions(transactional_db):
    """A backup and a restore each need a transaction of their own."""
