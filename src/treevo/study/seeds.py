"""Seeds come from stable names, never from a job's position, so no run depends on another."""

import hashlib
import json


def seed_of(*names: str | int | float) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:4])
