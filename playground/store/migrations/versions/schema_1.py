"""The base: the tables of the first release. A new database is made from `schema.py`, not from here."""

revision = "schema_1"
down_revision = None
