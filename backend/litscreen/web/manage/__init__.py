"""The pages on which a review is made and managed."""

from flask import Blueprint

from litscreen.web.manage import (
    duplicates,
    full_text,
    key_papers,
    protocol,
    reader,
    scripted,
    searches,
    submissions,
    team,
)

blueprint = Blueprint("manage", __name__)
for module in (submissions, scripted):
    blueprint.register_blueprint(module.blueprint)
for module in (searches, duplicates, protocol, key_papers, team, reader, full_text):
    blueprint.register_blueprint(module.blueprint, url_prefix="/reviews/<int:project_id>")
