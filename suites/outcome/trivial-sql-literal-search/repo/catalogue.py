"""Product names in SQLite."""

import sqlite3


def create(names):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE product (name TEXT NOT NULL)")
    db.executemany("INSERT INTO product VALUES (?)", [(name,) for name in names])
    return db


def search(db, text, limit=20):
    """Names that contain the text, ignoring ASCII letter case, in name order."""
    query = "SELECT name FROM product WHERE name LIKE ? ORDER BY name LIMIT ?"
    return [name for (name,) in db.execute(query, (f"%{text}%", limit))]
