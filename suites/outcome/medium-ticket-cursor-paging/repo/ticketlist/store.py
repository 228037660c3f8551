import sqlite3


def connect():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE tickets (id INTEGER PRIMARY KEY, title TEXT NOT NULL, priority INTEGER, owner TEXT)")
    return db


def add(db, id, title="", priority=None, owner=None):
    db.execute("INSERT INTO tickets VALUES (?, ?, ?, ?)", (id, title, priority, owner))


def close(db, id):
    db.execute("DELETE FROM tickets WHERE id = ?", (id,))
