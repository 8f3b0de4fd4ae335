"""Turn a database into a world, and whatever goes wrong into a message without a password."""

from collections.abc import Sequence

from sqlalchemy.exc import DBAPIError

from spacy_disambig.errors import DisambigError
from spacy_disambig.importers.database.connection import connect_read_only, find_file, read_url
from spacy_disambig.importers.database.passwords import mask_passwords
from spacy_disambig.importers.database.postgresql import read_postgresql
from spacy_disambig.importers.database.reflection import reflect
from spacy_disambig.importers.database.sqlite import read_sqlite
from spacy_disambig.importers.database.structure import make_world
from spacy_disambig.importers.database.values import add_values
from spacy_disambig.types import Json

_READERS = {"postgresql": read_postgresql, "sqlite": read_sqlite}


def import_world(url: str, schemas: Sequence[str] = (), values: Sequence[str] = ()) -> Json:
    address = read_url(url)
    place = find_file(address) or "The database"
    try:
        with connect_read_only(address) as connection:
            read = _READERS.get(connection.dialect.name, reflect)
            database = read(connection, schemas)
            database.dialect = connection.dialect.name
            if values:
                add_values(connection, database, values)
    except DisambigError:
        raise
    except Exception as error:  # each driver has errors of its own, and any of them may quote what it was given
        cause = error.orig if isinstance(error, DBAPIError) else error
        reason = mask_passwords(str(cause).strip() or type(cause).__name__, url)
        raise DisambigError(f"{place} can't be read: {reason}") from None
    return make_world(database)
