"""The status pages: read-only for reviewers, with actions for the admin."""

from flask import Blueprint

from litscreen.web.status import commands, pages

blueprint = Blueprint("status", __name__, static_folder="static", static_url_path="/static")
blueprint.register_blueprint(pages.blueprint)
blueprint.register_blueprint(commands.blueprint)
blueprint.register_error_handler(401, pages.ask_to_sign_in)
blueprint.register_error_handler(403, pages.explain)
blueprint.register_error_handler(404, pages.explain)
