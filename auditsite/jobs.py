"""One worker process, which takes tasks until there are none."""

import django
from django.core.management import call_command

from auditsite.logs import log_everything

if __name__ == "__main__":
    django.setup()
    log_everything()

    from audits.management.preparing import key_adopt

    key_adopt()
    call_command("db_worker", "--batch", "--no-startup-delay", verbosity=0, skip_checks=True)
