"""Who is signed in. A cookie alone cannot be taken back, so signing out removes a row here."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete, or_

from litscreen.store.database import Store
from litscreen.store.tables import SignIn, now

LIFETIME = timedelta(hours=12)


def start_session(store: Store, person: str = "") -> str:
    """Returns the name for the cookie. The store keeps only its digest."""
    name = secrets.token_hex(20)
    with store.transaction() as session:
        session.add(SignIn(digest=_digest(name), ends_at=now() + LIFETIME, person=person))
    return name


def person_of(store: Store, name: str) -> str | None:
    """Empty for the admin, and None if nobody is signed in under this name."""
    with store.transaction() as session:
        row = session.get(SignIn, _digest(name))
    return row.person if row and row.ends_at > now() else None


def end_session(store: Store, name: str) -> None:
    with store.transaction() as session:
        over = or_(SignIn.digest == _digest(name), SignIn.ends_at < now())
        session.execute(delete(SignIn).where(over))


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()
