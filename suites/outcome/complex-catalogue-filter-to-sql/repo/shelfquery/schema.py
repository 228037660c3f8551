DDL = """
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT COLLATE NOCASE, year INTEGER, shelf TEXT);
CREATE TABLE copies (id INTEGER PRIMARY KEY, book_id INTEGER, shelf TEXT, "order" INTEGER);
CREATE TABLE loans (id INTEGER PRIMARY KEY, copy_id INTEGER, reader TEXT, year INTEGER);
"""

# Any field may be null; otherwise it holds a value of this type.
FIELDS = {
    "books": {"title": str, "year": int, "shelf": str},
    "copies": {"shelf": str, "order": int},
    "loans": {"reader": str, "year": int},
}

# relation: (the table that has it, the column that points there)
RELATIONS = {"copies": ("books", "book_id"), "loans": ("copies", "copy_id")}
