"""The API's routes, which `door` resolves, and their OpenAPI document."""

import json
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.operation import Operation

from audits.api import comparing, lists, pushing, results  # noqa: F401 (they add their routes)
from audits.api.access import Token
from audits.api.problems import problem, problem_of
from audits.api.router import router

ROOT = "api/v1/"
FAULTS_LISTED = 5
MEANINGS = {
    "400": "The body is not JSON, or not a form.",
    "401": "The token is missing, unknown or revoked.",
    "403": "`wrong_role`: you lack the role. `withheld`: blinding hides it from you for now.",
    "404": "It does not exist, or you are neither a lead nor an admin of its suite.",
    "409": "The name is taken by other content.",
    "413": "The request is past a limit, which `detail` names.",
    "422": "A field, the file or the rules do not allow it.",
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        match exc:
            case AuthenticationError():
                response = problem(401, "bad_token", f"{MEANINGS['401']} Send Authorization: Bearer TOKEN.")
                response["WWW-Authenticate"] = "Bearer"
                return response
            case ValidationError():
                faults = [_fault(error) for error in exc.errors if error["type"] != "none_required"]
                return problem(422, "refused", " ".join(faults[:FAULTS_LISTED]))
            case HttpError():
                return problem(400, "bad_request", f"The body is not JSON: {exc.__cause__}.")
        return problem_of(exc)


def _fault(error: dict[str, Any]) -> str:
    source, *place = (str(part) for part in error["loc"] if part != "asked")
    return f"{place[0] if place else source}: {error['msg']}."


api = Api(
    title="handaudit",
    version="1",
    description="Push runs, plan audits and read reports, with the roles and the blinding of the token's holder.",
    auth=Token(),
    openapi_url=None,
    default_router=router,
)

_patterns, _, _ = api.urls
# The last is ninja's own home page, which needs no token and only raises.
urlpatterns = [path(ROOT, include(_patterns[:-1]))]


@cache
def document() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(json.dumps(api.get_openapi_schema(path_prefix=ROOT)))
    for methods in schema["paths"].values():
        for operation in methods.values():
            for status, response in operation["responses"].items():
                response["description"] = MEANINGS.get(status, response["description"])
    return schema
