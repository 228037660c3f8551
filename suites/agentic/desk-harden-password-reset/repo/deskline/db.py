"""The tables."""

import sqlite3

SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT UNIQUE, role TEXT, password TEXT);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, user INTEGER, created INTEGER, seen INTEGER);
CREATE TABLE tickets (
    id INTEGER PRIMARY KEY, subject TEXT, customer INTEGER, assignee INTEGER,
    priority TEXT, status TEXT, created INTEGER
);
CREATE TABLE comments (
    id INTEGER PRIMARY KEY, ticket INTEGER, author INTEGER, text TEXT, internal INTEGER, created INTEGER
);
CREATE TABLE resets (token TEXT, user INTEGER, created INTEGER);
CREATE TABLE tags (ticket INTEGER, tag TEXT, PRIMARY KEY (ticket, tag));
CREATE TABLE watchers (ticket INTEGER, user INTEGER, PRIMARY KEY (ticket, user));
CREATE TABLE attachments (id INTEGER PRIMARY KEY, ticket INTEGER, name TEXT, data BLOB);
"""


def connect():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    connection.executescript(SCHEMA)
    return connection
