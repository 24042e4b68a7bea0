"""A suite's history, and telling it who is acting."""

from collections.abc import Callable

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from audits import blinding
from audits.models import Event, User
from audits.services.history import acting
from audits.views.access import Request
from audits.views.suite import suite_for

PAGE = 100


def actor_known(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        def who() -> User | None:
            # An API call acts as its token's holder, whatever cookie comes with it.
            person = getattr(request, "auth", None) or request.user
            return person if isinstance(person, User) else None

        with acting(who):
            return get_response(request)

    return middleware


@require_safe
def history(request: Request, suite_id: int) -> HttpResponse:
    suite = suite_for(request, suite_id)
    events, hidden = blinding.history_for(request.user, suite)
    kind = request.GET.get("kind") if request.GET.get("kind") in Event.Kind.values else None
    listed = (events.filter(kind=kind) if kind else events).select_related("by").order_by("-pk")
    context = {
        "suite": suite,
        "page": Paginator(listed, PAGE).get_page(request.GET.get("page")),
        "kinds": [(None, "Everything"), *Event.Kind.choices],
        "kind": kind,
        "hidden": hidden,
    }
    return render(request, "suites/history.html", context)
