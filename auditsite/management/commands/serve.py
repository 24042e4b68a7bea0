from typing import Annotated

from django.conf import settings
from django.urls import reverse
from typer import Option

from audits.management.base import ProductCommand
from audits.management.preparing import key_share
from audits.services import accounts
from auditsite.address import address_settings
from auditsite.server import EVERY_INTERFACE, serve


class Command(ProductCommand):
    help = "Serve the web app."

    def handle(
        self,
        host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
        port: Annotated[int, Option(min=0, max=65535)] = 8000,
        public_url: Annotated[str, Option(help="Where people reach the server, if not on loopback.")] = "",
        worker: Annotated[
            bool, Option(help="Do background work too, or leave it to `handaudit worker`.")
        ] = True,
    ) -> None:
        if public_url:
            for name, value in address_settings(public_url).items():
                setattr(settings, name, value)
        if host in EVERY_INTERFACE and not settings.PUBLIC_URL:
            self.note("Only requests for localhost are answered. Give --public-url to serve other machines.")
        key_share()
        serve(host, port, self.announce, worker)

    def announce(self, url: str) -> None:
        self.say(f"handaudit is serving at {url}/")
        if accounts.setup_is_open():
            link = url + reverse("setup", args=[accounts.setup_token()])
            self.say(f"There are no accounts yet. Create the first admin at {link}")
