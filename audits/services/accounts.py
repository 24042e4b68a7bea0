"""Passwords, and the links that set them: first set-up, invitations and resets."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from axes.utils import reset as lift_lockout
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from audits.errors import Refused
from audits.models import AccessLink, Role, Suite, User
from audits.services.history import Kind, record
from audits.services.members import roles_grant, user_ensure

LINK_LIFETIME = timedelta(days=7)


def setup_is_open() -> bool:
    return not User.objects.exists()


def setup_token() -> str:
    """Printed by `serve`, so that the first admin is whoever runs the server and not whoever finds it first."""
    return salted_hmac("handaudit.setup", "first admin", algorithm="sha256").hexdigest()[:32]


def owner_create(name: str, password: str) -> User:
    taken = Refused("This installation already has an account. Sign in, or ask its admin for an invitation.")
    try:
        with transaction.atomic():
            if not setup_is_open():
                raise taken
            user = user_ensure(name)
            user.owner = True
            password_set(user, password)
            for suite in Suite.objects.all():
                roles_grant(suite, user, Role.values)
    except IntegrityError as error:
        raise taken from error
    return user


@transaction.atomic
def password_set(user: User, password: str, *, keep_identities: bool = False) -> None:
    if not password:
        raise Refused("The password is empty.")
    # A new hash of the same password would sign the person out everywhere.
    if not (user.has_usable_password() and user.check_password(password)):
        access_revoke(user, keep_identities=keep_identities)
        user.set_password(password)
    user.save()
    AccessLink.objects.filter(user=user).delete()
    lift_lockout(username=user.key)


def access_revoke(user: User, *, keep_identities: bool = False) -> None:
    """End the person's sessions, and every way in that whoever held the account could have left themselves."""
    if user.joined:
        user.api_tokens.all().delete()
    if not keep_identities:
        user.identities.all().delete()
    user.set_unusable_password()  # Random each time, and sessions are tied to it.
    user.save(update_fields=["password"])


@transaction.atomic
def member_invite(
    suite: Suite, name: str, roles: Collection[str], by: User | None
) -> tuple[User, str | None]:
    """Grant the roles. Returns the person, and a link's token if they have yet to join."""
    user = user_ensure(name)
    roles_grant(suite, user, roles)
    return user, link_issue(user, by) if not user.joined and may_issue_link(by, user) else None


def may_issue_link(by: User | None, user: User) -> bool:
    """Whoever holds a link can become its user, so an admin issues one only for people wholly within their suites."""
    if by is None:
        return True
    administered = by.memberships.filter(role=Role.ADMIN).values("suite")
    return not user.owner and not user.memberships.exclude(suite__in=administered).exists()


@transaction.atomic
def link_issue(user: User, by: User | None) -> str:
    """A new link replaces the person's last one."""
    if not may_issue_link(by, user):
        raise Refused(
            f"{user.username} has access beyond the suites that you administer. Whoever runs the server can set "
            "their password with `handaudit user add`."
        )
    token = secrets.token_urlsafe(24)
    fields = {"token_hash": token_hash(token), "issued_by": by, "expires_at": timezone.now() + LINK_LIFETIME}
    AccessLink.objects.update_or_create(user=user, defaults=fields)
    if user.joined:  # Whoever holds the link can answer in their name.
        for suite in Suite.objects.filter(pk__in=user.memberships.values("suite")):
            record(suite, Kind.ROLES, f"made a link that resets the password of {user.username}.", by)
    return token


def link_holder(token: str) -> User | None:
    return _holder(token_hash(token))


@transaction.atomic
def link_redeem(token: str, password: str) -> User:
    user = link_spend(token_hash(token))
    if user.identities.exists():
        access_revoke(user)  # Even if they choose the password that they had.
    password_set(user, password)
    return user


def link_spend(hashed: str) -> User:
    user = _holder(hashed)
    if user is None or not AccessLink.objects.filter(token_hash=hashed).delete()[0]:
        raise Refused("This link has been used, or has expired. Ask your admin for a new one.")
    return user


def _holder(hashed: str) -> User | None:
    link = AccessLink.objects.filter(token_hash=hashed, expires_at__gt=timezone.now()).first()
    # Checked again, as the person may have gained a role elsewhere since the link was made.
    return link.user if link and may_issue_link(link.issued_by, link.user) else None


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
