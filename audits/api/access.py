"""Authorising while fetching, as on the pages: 404 for outsiders and plain auditors, 403 for the wrong role."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja.security import HttpBearer

from audits.models import Audit, Comparison, Membership, Role, Run, Suite, User
from audits.services.guards import checked_name
from audits.services.tokens import token_use


class Call(HttpRequest):
    """A request with a good token. `user` is whoever a cookie names, and must not be used."""

    auth: User


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return token_use(token.strip())


def suites_of(user: User) -> QuerySet[Suite]:
    held = Membership.objects.filter(user=user, role__in=[Role.LEAD, Role.ADMIN])
    return Suite.objects.filter(pk__in=held.values("suite"))


def runs_of(user: User) -> QuerySet[Run]:
    return Run.objects.filter(suite__in=suites_of(user)).select_related("suite")


def audits_of(user: User) -> QuerySet[Audit]:
    return Audit.objects.filter(run__suite__in=suites_of(user)).select_related("run__suite")


def comparisons_of(user: User) -> QuerySet[Comparison]:
    return Comparison.objects.filter(a__suite__in=suites_of(user)).select_related("a__suite", "b__suite")


def suite_for(user: User, name: str) -> Suite:
    if suite := suites_of(user).filter(name=name).first():
        return suite
    raise Http404(f"You are not a lead or an admin of any suite named {name!r}.")


def run_for(user: User, pk: int) -> Run:
    if run := runs_of(user).filter(pk=pk).first():
        return run
    raise Http404("There is no such run in the suites where you are a lead or an admin.")


def audit_for(user: User, pk: int) -> Audit:
    if audit := audits_of(user).filter(pk=pk).first():
        return audit
    raise Http404("There is no such audit in the suites where you are a lead or an admin.")


def audit_in(user: User, suite_name: str, name: str) -> Audit:
    """Not `lookup.audit_named`, whose refusal lists other suites' audits."""
    named = audits_of(user).filter(run__suite__name=suite_name, name=checked_name(name, "The audit's name"))
    if audit := named.first():
        return audit
    raise Http404(f"{suite_name} has no audit named {name!r}.")


def require_role(user: User, suite: Suite, role: Role) -> None:
    if role not in suite.roles_of(user):
        raise PermissionDenied(f"This needs the {role} role in the suite.")
