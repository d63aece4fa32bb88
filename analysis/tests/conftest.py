from importing import importer  # noqa: F401
