import os

from django.core.wsgi import get_wsgi_application
from django.db import connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "auditsite.settings")
application = get_wsgi_application()

from audits.management.preparing import database_prepare, key_share  # noqa: E402

database_prepare()
key_share()
connections.close_all()  # A server may fork after loading this.
