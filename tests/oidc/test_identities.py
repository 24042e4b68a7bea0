import re

import pytest
from django.test import Client

from audits.models import Identity, User
from audits.services import accounts, removals, tokens
from tests.cast import PASSWORD, answer_all, plan_audit
from tests.oidc.trips import come_back, sign_in, who
from tests.views.pages import Page, signed_in, submit, url, visit

TWICE = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")


def accept(provider, token):
    client = Client()
    return come_back(provider, client, client.post(url("oidc-join", token)))


def link(provider, user):
    client = signed_in(user)
    return come_back(provider, client, client.post(url("oidc-link"), {"password": PASSWORD}))


@pytest.fixture
def invitation(cast):
    return accounts.member_invite(cast.suite, "newcomer", ["auditor"], cast.admin)[1]


def test_a_stranger_gets_no_role_and_is_told_whom_to_ask(provider, cast):
    provider.claims |= {"roles": ["admin"], "groups": ["admin"]}
    page = sign_in(provider)
    user = who(page)
    assert f"signed in as {user.username}. Ask Grace in IT" in page
    assert (user.owner, user.memberships.count(), user.has_usable_password()) == (False, 0, False)
    assert visit(user, "suite", cast.suite).status == 404

    added = submit(cast.admin, "people", cast.suite, username=user.username, roles="lead")
    assert "already has an account" in added
    provider.claims["preferred_username"] = "renamed"
    again = sign_in(provider)
    assert (who(again), again.path) == (user, "/")


@pytest.mark.parametrize(
    ("name", "stem"),
    [("admin", "admin"), ("newcomer", "newcomer"), ("Zoë K@x", "Zoë-K"), ("\0/", "user"), (None, "asked")],
)
def test_a_name_from_the_provider_is_never_anyones_username(provider, invitation, name, stem):
    provider.claims["preferred_username"] = name
    user = who(sign_in(provider))
    assert re.fullmatch(f"{stem}-[0-9a-f]{{4}}", user.username)
    assert not user.memberships.exists()


def test_the_same_subject_at_another_issuer_is_someone_else(provider, cast):
    cast.admin.identities.create(issuer="https://other.invalid", subject="subject-1")
    assert who(sign_in(provider)) not in (cast.admin, None)


def test_a_stranger_cannot_close_the_set_up(provider):
    User.objects.all().delete()
    assert "no admin yet" in sign_in(provider)
    assert accounts.setup_is_open()


def test_an_invitation_is_accepted_with_the_provider_once(provider, invitation):
    user = who(accept(provider, invitation))
    assert (user.username, user.joined, user.has_usable_password()) == ("newcomer", True, False)
    assert who(sign_in(provider)) == user
    assert "no longer works" in submit(None, "oidc-join", invitation)


def test_an_invitation_takes_over_from_an_empty_account(provider, invitation):
    earlier = Client()
    sign_in(provider, earlier)
    assert who(accept(provider, invitation)).username == "newcomer"
    assert earlier.get("/").status_code == 302


def test_a_members_identity_cannot_be_given_to_another(provider, cast, invitation):
    link(provider, cast.lead)
    assert "another person" in accept(provider, invitation)
    assert "another person" in link(provider, cast.first)
    assert Identity.objects.get().user == cast.lead
    assert accounts.link_holder(invitation)


def test_a_removed_member_who_has_read_cannot_start_afresh(provider, cast, run):
    assert who(accept(provider, accounts.member_invite(cast.suite, "ada", ["auditor"], None)[1]))
    ada = User.objects.get(username="ada")
    answer_all(plan_audit(run, [ada]))
    removals.roles_change(cast.suite, ada, [])
    assert "another person" in accept(
        provider, accounts.member_invite(cast.suite, "new", ["auditor"], None)[1]
    )
    assert Identity.objects.get().user == ada


def test_removal_stops_an_acceptance_that_is_under_way(provider, cast, invitation):
    client = Client()
    leaving = client.post(url("oidc-join", invitation))
    removals.roles_change(cast.suite, accounts.link_holder(invitation), [])
    assert "has been used, or has expired" in come_back(provider, client, leaving)
    assert not Identity.objects.exists()


def test_linking_and_unlinking_need_the_password(provider, cast):
    assert "not your password" in submit(cast.lead, "oidc-link", password="wrong")
    assert "Linked on" in link(provider, cast.lead)
    elsewhere = Client()
    assert who(sign_in(provider, elsewhere)) == cast.lead

    assert "Linked on" in submit(cast.lead, "oidc-link", password="wrong", unlink="")
    assert who(submit(cast.lead, "oidc-link", password=PASSWORD, unlink="")) == cast.lead
    assert (Identity.objects.count(), elsewhere.get("/").status_code) == (0, 302)


def test_linking_ends_with_the_session_that_began_it(provider, cast):
    client = signed_in(cast.lead)
    leaving = client.post(url("oidc-link"), {"password": PASSWORD})
    accounts.password_set(cast.lead, "another long phrase")
    assert come_back(provider, client, leaving).status == 400
    assert not Identity.objects.exists()


@pytest.mark.parametrize("way", ["new password", "same password", "provider", "command"])
def test_a_reset_ends_the_linked_identity_its_sessions_and_tokens(provider, cast, way):
    link(provider, cast.lead)
    elsewhere, api = Client(), tokens.token_issue(cast.lead, "script")
    sign_in(provider, elsewhere)
    reset = accounts.link_issue(cast.lead, cast.admin)
    if way == "provider":
        provider.claims["sub"] = "subject-2"
        assert not who(accept(provider, reset)).has_usable_password()
    elif way == "command":
        accounts.password_set(cast.lead, "another long phrase")
    else:
        accounts.link_redeem(reset, PASSWORD if way == "same password" else "another long phrase")
    assert not Identity.objects.filter(subject="subject-1").exists()
    assert (elsewhere.get("/").status_code, tokens.token_use(api)) == (302, None)


def test_changing_ones_own_password_keeps_the_link(provider, cast):
    link(provider, cast.lead)
    assert "is changed" in submit(cast.lead, "password", old_password=PASSWORD, **TWICE)
    assert who(sign_in(provider)) == cast.lead


def test_someone_without_a_password_cannot_give_themselves_one(provider):
    client = Client()
    user = who(sign_in(provider, client))
    assert "You have no password" in Page(
        client.post(url("password"), TWICE | {"old_password": user.password})
    )
    assert not User.objects.get(pk=user.pk).has_usable_password()
