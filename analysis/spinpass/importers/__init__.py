"""Other programs' models as configs: the program `spinpass-import`, with a file for each format."""
