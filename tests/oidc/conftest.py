import pytest

from tests.oidc.provider import serving


@pytest.fixture
def provider(cast, settings, monkeypatch):
    with serving(settings, monkeypatch) as provider:
        yield provider
