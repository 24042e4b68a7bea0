"""The baseline for starting: Django on waitress, with no app and no database."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path
from waitress.server import create_server

urlpatterns = [path("", lambda request: HttpResponse("ok"))]

if __name__ == "__main__":
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"])
    server = create_server(get_wsgi_application(), host="127.0.0.1", port=0)
    print(f"http://127.0.0.1:{getattr(server, 'effective_port', 0)}/", flush=True)
    server.run()
