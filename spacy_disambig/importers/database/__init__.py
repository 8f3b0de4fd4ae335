"""Read the structure of a database into a world. All but `passwords` and `structure` need SQLAlchemy."""
