"""Serving an https public URL through a proxy that does not say which scheme a request came by."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

_SCHEME, _ASSUMED = "HTTP_X_FORWARDED_PROTO", "handaudit.scheme_assumed"


class UnstatedScheme:
    """Only a request known to be plain is redirected. A health check would fail, and a silent proxy loop."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if not settings.SECURE_SSL_REDIRECT:
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if _SCHEME in request.META:
            return self.get_response(request)
        request.META |= {_SCHEME: "https", _ASSUMED: True}
        response = self.get_response(request)
        del response["Strict-Transport-Security"]
        return response

    def process_view(self, request: HttpRequest, *view: object) -> None:
        # Past the redirect, so that forms sent straight to loopback still match their origin.
        if _ASSUMED in request.META:
            del request.META[_SCHEME]
