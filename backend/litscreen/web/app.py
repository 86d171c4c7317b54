"""Put the routes together and serve them."""

import logging
import signal
import sys
from urllib.parse import urlsplit

import waitress
from flask import Flask, Response

from litscreen.engine import Engine
from litscreen.gateway.gateway import Gateway
from litscreen.gateway.supervisor import Supervisor
from litscreen.projects.submissions.uploads import MOST_BYTES
from litscreen.store import sessions
from litscreen.web import manage, protocol, signing_in, status
from litscreen.web.access import is_loopback
from litscreen.web.errors import explain
from litscreen.web.metrics import add_metrics
from litscreen.worker.importer import Importer
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
LARGEST_REQUEST = 32 * 2**20
"""Bytes. "Retrieve Predictions" sends about 2.5 MB for each 1,000 tasks."""
THREADS = 16
WARM_UP_SECONDS = 10
"""Enough to load the encoder. Its first download goes on while requests are answered."""
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "script-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    # A status page's address is its credential.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(gateway: Gateway, host: str) -> Flask:
    """`host` is the address that the app listens on."""
    engine = gateway.engine
    own_urls = (engine.config.url, engine.config.browser_url)
    app = Flask(__name__, static_folder=None)
    app.extensions.update(gateway=gateway, importer=Importer(engine))
    app.config.update(
        LOOPBACK_ONLY=all(map(is_loopback, [host, *(urlsplit(url).hostname for url in own_urls)])),
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
        MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST,
        MAX_FORM_PARTS=5000,
        SECRET_KEY=engine.credentials.derive("sessions"),
        SESSION_COOKIE_NAME="litscreen_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=engine.config.browser_url.startswith("https:"),
        PERMANENT_SESSION_LIFETIME=sessions.LIFETIME,
    )
    add_metrics(app, engine.store)
    app.register_blueprint(protocol.blueprint)
    app.register_blueprint(protocol.blueprint, name="project", url_prefix=protocol.PROJECT_PREFIX)
    app.register_blueprint(status.blueprint)
    app.register_blueprint(signing_in.blueprint)
    app.register_blueprint(manage.blueprint)
    app.register_error_handler(Exception, explain)
    app.after_request(_harden)
    return app


def serve(engine: Engine, host: str, port: int) -> None:
    """Until interrupted."""
    gateway = Gateway(engine)
    app = create_app(gateway, host)
    try:
        server = waitress.create_server(
            app,
            host=host,
            port=port,
            threads=THREADS,
            ident="litscreen",
            # Links get the public address's path. Label Studio may still call without it.
            url_prefix=urlsplit(engine.config.browser_url).path,
            connection_limit=500,
            # Above the limit of uploads, so that one that is too large is told so on a page.
            max_request_body_size=2 * MOST_BYTES,
            # They are never trusted, but their presence shows that a proxy is in between.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError) as error:
        raise ScreeningError(f"Cannot listen on {host}:{port}: {error}") from None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    supervisor, importer = Supervisor(gateway), app.extensions["importer"]
    try:
        supervisor.start(WARM_UP_SECONDS)
        importer.start()
        logger.info(
            "Listening on %s:%s. People sign in at %s", host, port, engine.config.browser_url
        )
        server.run()
    finally:
        importer.stop()
        supervisor.stop()


def _harden(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
