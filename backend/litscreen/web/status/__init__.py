"""The status pages: read-only for reviewers, with actions for the admin."""

from flask import Blueprint

blueprint = Blueprint("status", __name__)
