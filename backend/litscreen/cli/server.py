"""Run the backend and its workers, and hand out their credentials."""

import click

from litscreen.cli.options import project_argument
from litscreen.config import DEFAULT_PORT, QUEUE_NAMES, Config


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(1, 65535))
def serve_command(host: str, port: int) -> None:
    """Run the backend that Label Studio calls.

    It runs background jobs itself, unless LITSCREEN_REDIS_URL hands them to workers.
    """
    from litscreen.engine import open_engine
    from litscreen.logs import start_logging
    from litscreen.web.app import serve

    start_logging()
    serve(open_engine(Config.from_environment(url=f"http://127.0.0.1:{port}")), host, port)


@click.command("worker")
@click.argument("queues", nargs=-1, type=click.Choice(QUEUE_NAMES))
def worker_command(queues: tuple[str, ...]) -> None:
    """Run jobs from Redis.

    With no QUEUES it takes them all. Give rounds a worker of their own, so that they never
    wait behind a training run.
    """
    from litscreen.logs import start_logging
    from litscreen.worker.local import yield_to_requests
    from litscreen.worker.redis_queue import run_worker

    start_logging()
    chosen = [queue for queue in QUEUE_NAMES if queue in (queues or QUEUE_NAMES)]
    yield_to_requests(chosen)
    run_worker(chosen)


@click.command("link")
@project_argument
def link_command(project_id: int) -> None:
    """Print a project's backend URL and its read-only status link."""
    from litscreen.credentials import Credentials

    credentials = Credentials.load(Config.from_environment())
    click.echo(f"Backend URL: {credentials.backend_url(project_id)}")
    click.echo(f"Status page: {credentials.status_url(project_id)}")


@click.command("admin-token")
def admin_token_command() -> None:
    """Print the token that signs an admin in."""
    from litscreen.credentials import Credentials

    click.echo(Credentials.load(Config.from_environment()).admin_token)
