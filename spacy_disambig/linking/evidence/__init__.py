"""The features: the evidence for and against each candidate. Importing this package registers those of all its modules.

Each is about how phrase, entity and situation relate, never about particular words or ids, so one set of weights serves
every world.
"""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
