"""Each text is encoded once per encoder, whichever project or command meets it."""

import hashlib
from collections.abc import Sequence

import numpy as np
from sqlalchemy import select

from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.tables import Vector
from screeners.interface import Document, Encoder, Progress, Vectors

SAVED_TOGETHER = 512
"""An interrupted run loses no more records than this."""


def content_hash(document: Document) -> str:
    text = f"{len(document.title)}:{document.title}{document.abstract}"
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def stored_vectors(store: Store, encoder: Encoder, hashes: Sequence[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    query = select(Vector.content_hash, Vector.values).where(Vector.encoder == encoder.fingerprint)
    with store.transaction() as session:
        for batch in batches(hashes):
            found.update(session.execute(query.where(Vector.content_hash.in_(batch))).all())
    return found


def has_encoded(store: Store, encoder: Encoder) -> bool:
    query = select(Vector.encoder).filter_by(encoder=encoder.fingerprint).limit(1)
    with store.transaction() as session:
        return session.scalar(query) is not None


def cached_vectors(
    store: Store, encoder: Encoder, documents: Sequence[Document], progress: Progress | None = None
) -> Vectors:
    """The vectors of `documents`, encoding and storing those that are new."""
    if not documents:
        return encoder.encode([])
    hashes = [content_hash(document) for document in documents]
    known = stored_vectors(store, encoder, hashes)
    missing = [
        item for item in dict(zip(hashes, documents, strict=True)).items() if item[0] not in known
    ]
    for number, batch in enumerate(batches(missing, SAVED_TOGETHER)):

        def report(done: int, _total: int, before: int = number * SAVED_TOGETHER) -> None:
            if progress:
                progress(before + done, len(missing))

        vectors = encoder.encode([document for _, document in batch], report).astype("<f4")
        new = {key: vector.tobytes() for (key, _), vector in zip(batch, vectors, strict=True)}
        rows = [
            {"encoder": encoder.fingerprint, "content_hash": key, "values": values}
            for key, values in sorted(new.items())
        ]
        with store.transaction() as session:
            insert_missing(session, Vector, rows)
        known.update(new)
    joined = bytearray().join(known[key] for key in hashes)
    return np.frombuffer(joined, dtype="<f4").reshape(len(hashes), -1)
