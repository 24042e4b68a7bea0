"""Going to the provider and back, as a browser would."""

from django.test import Client

from tests.views.pages import Page, url


def come_back(provider, client, leaving):
    address = leaving.get("Location") or leaving["Refresh"].removeprefix("0; url=")
    return Page(client.get(provider.approve(address), follow=True))


def sign_in(provider, client=None, **query):
    client = client or Client()
    return come_back(provider, client, client.get(url("oidc-start"), query))


def who(page):
    user = page.response.wsgi_request.user
    return user if user.is_authenticated else None
