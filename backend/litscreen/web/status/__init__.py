"""The list of reviews and their progress: read-only for reviewers, with actions for managers."""

from flask import Blueprint

from litscreen.web.status import commands, pages

blueprint = Blueprint("status", __name__, static_folder="static", static_url_path="/static")
blueprint.register_blueprint(pages.blueprint)
blueprint.register_blueprint(commands.blueprint)
