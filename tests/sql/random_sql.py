"""Seeded SQL for PostgreSQL and SQLite, made to trip a reader: few names, used for everything, and often misspelt."""

import random

# Each table as it is written, with its columns. In SQLite, those of PostgreSQL alone are left out.
TABLES = {
    "boats": ["id", "name", "size", "dock_id", '"Tons"'],
    "docks": ["id", "name", "depth", '"user"', '"key"'],
    "trips": ["id", "boat_id", "size", '"date"', '"order"', "count"],
    '"crew list"': ["id", "boat_id", '"first name"', "depth"],
}
OF_POSTGRESQL = {
    '"Boats"': ["id", "size", "mast"],
    "yard.docks": ["id", "crane", "size"],  # on the search path, after its namesake
    "yard.hulls": ["id", "name", "tons"],
    "attic.logs": ["id", "name", "boat_id"],  # off it
}
FUNCTIONS = """
CREATE FUNCTION twice(a int) RETURNS int LANGUAGE sql AS 'SELECT a * 2';
CREATE FUNCTION yard.twice(a int) RETURNS int LANGUAGE sql AS 'SELECT a * 20';
CREATE FUNCTION attic.abs(a int) RETURNS int LANGUAGE sql AS 'SELECT -1';
CREATE FUNCTION sign(a text) RETURNS int LANGUAGE sql AS 'SELECT -2';
CREATE FUNCTION attic.thrice(a int) RETURNS int LANGUAGE sql AS 'SELECT a * 3';
CREATE FUNCTION pairs(n int) RETURNS TABLE (id int, depth int) LANGUAGE sql AS 'SELECT n, n + 1'
"""
ALIASES = ["a", "b", "c", "boats", "docks", "size", "name", '"A"']
SLIPS = ["boat", "dock", '"BOATS"', "BOATS", "Docks", "crewlist", "crew", "logs", "hulls", "hull", "Trips"]


def tables_of(is_postgresql):
    return TABLES | (OF_POSTGRESQL if is_postgresql else {})


def make_script(is_postgresql):
    """All values are small numbers, so that any join has rows; but no two columns are alike."""
    rng = random.Random(0)
    script = ["CREATE SCHEMA yard", "CREATE SCHEMA attic", FUNCTIONS] if is_postgresql else []
    for table, columns in tables_of(is_postgresql).items():
        rows = [(key, *(rng.randrange(1, 7) for _ in columns[1:])) for key in rng.sample(range(1, 6), 3)]
        script.append(f"CREATE TABLE {table} (id int UNIQUE, {', '.join(f'{name} int' for name in columns[1:])})")
        script.append(f"INSERT INTO {table} VALUES {', '.join(map(str, rows))}")
    return ";".join(script)


class Writer:
    """A source is its name in the statement, with its columns."""

    def __init__(self, seed, is_postgresql):
        self.rng = random.Random(seed)
        self.is_postgresql = is_postgresql
        self.tables = tables_of(is_postgresql)
        self.queries = {}

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, *choices, postgresql=(), sqlite=()):
        chosen = self.rng.choice([*choices, *(postgresql if self.is_postgresql else sqlite)])
        return chosen() if callable(chosen) else chosen

    def table(self):
        name, columns = self.rng.choice([*self.tables.items(), *self.queries.items()])
        if self.chance(0.04):
            return self.rng.choice(SLIPS), columns
        is_qualified = "." not in name and self.chance(0.1)
        return (("public." if self.is_postgresql else "main.") if is_qualified else "") + name, columns

    def spelt(self, name):
        if self.chance(0.02):
            return self.pick(name.strip('"'), name.upper(), f'"{name.strip(chr(34)).upper()}"', name.rstrip('"') + "s")
        return name.upper() if name[0] != '"' and self.chance(0.05) else name

    def column(self, sources):
        if not sources:
            return "1"
        source, columns = self.rng.choice(sources)
        name = self.rng.choice(columns)
        is_shared = sum(name in others for _, others in sources) > 1
        return (f"{source}." if self.chance(0.85 if is_shared else 0.25) else "") + self.spelt(name)

    def value(self, sources, depth=1):
        def one():
            return self.value(sources, depth - 1)

        if depth <= 0 or self.chance(0.55):
            return self.column(sources)
        return self.pick(
            lambda: f"{one()} + {one()}",
            lambda: f"({one()})",
            lambda: f"abs({one()})",
            lambda: f"coalesce({one()}, 0)",
            lambda: f"cast({one()} as int)",
            lambda: f"case when {self.test(sources, depth - 1)} then 1 else {one()} end",
            lambda: f"(select max({self.column((inner := self.sources(0))[1] + sources[:1])}) from {inner[0]})",
            lambda: f"length('size' /* , name */) + {one()}",
            postgresql=[
                lambda: f"{self.pick('twice', 'sign', 'yard.twice', 'thrice', 'attic.abs')}({one()})",
                lambda: f"twice(a => {one()})",
                lambda: f"{one()}::numeric(5, 1)::int",
                lambda: f"length({self.pick('user', 'current_role', '$q$ size $q$', 'name $$id$$')})",
                lambda: f"(array[{one()}, 2])[1]",
                lambda: f"extract(day from date '2020-01-02' + {one()})::int /* a /* b */ size */",
                lambda: f"({(source := self.pick(*sources, ('a', ['id'])))[0].split('.')[-1]}).{source[1][0]}",
            ],
            sqlite=["rowid", "true", '"no column"', lambda: f"iif({one()} is {one()}, 1, 2)", "[size]", "`id`"],
        )

    def test(self, sources, depth=1):
        def one():
            return self.value(sources, depth)

        simple = [lambda: f"{one()} {self.pick('=', '<', '>=', '<>')} {self.pick(one, '3')}"] * 3
        simple += [lambda: f"{one()} between 2 and {one()}", lambda: f"{one()} not in (1, {one()})"]
        simple += [lambda: f"{one()} is not distinct from {one()}", lambda: f"not {one()} is null"]
        nested = [lambda: f"exists ({self.query(sources, depth - 1)[0]})"]
        nested += [lambda: f"{one()} in ({self.query(sources, depth - 1, width=1)[0]})"]
        return self.pick(*simple, *(nested if depth > 0 else ()))

    def source(self, depth, before, taken):
        text, columns = self.table()
        alias = self.rng.choice([alias for alias in ALIASES if alias not in taken])
        if depth > 0 and self.chance(0.2):
            is_lateral = self.is_postgresql and self.chance(0.3)
            query, columns = self.query(before if is_lateral else [], depth - 1)
            text = f"{'lateral ' * is_lateral}({query})"
        elif depth > 0 and self.chance(0.08):
            other, more = self.table()
            text, columns = f"({text} join {other} y using (id))", [*columns, *more[1:]]
        elif self.chance(0.06):
            call = f"pairs({self.column(before)})" if self.is_postgresql else "json_each('[1, 2]')"
            text, columns = call, ["id", "depth" if self.is_postgresql else "value"]
        elif text.split(".")[-1] not in taken and self.chance(0.5):
            return text, (self.pick(text, text.split(".")[-1]), columns)
        if self.is_postgresql and len(columns) > 1 and self.chance(0.12):
            return f"{text} {alias}({columns[1]}, {columns[0]})", (alias, columns)
        return f"{text} {self.pick('', 'as ')}{alias}", (alias, columns)

    def sources(self, depth, outer=()):
        text, sources = "", []
        for i in range(self.pick(1, 1, 2, 2, 3)):
            written, source = self.source(depth, sources, [name.split(".")[-1] for name, _ in sources])
            sources = [*sources, source]
            manner = self.pick("", "", "left ", "right ", "full ")
            on = f"{self.column(sources[:-1])} = {self.column(sources[-1:])}"
            joins = [f", {written}", f" cross join {written}", f" {manner}join {written} using (id)"]
            joins += [f" natural {manner}join {written}", f" join {written} on {self.test([*sources, *outer], 0)}"]
            text += self.pick(*joins, f" {manner}join {written} on {on}") if i else written
        return text, sources

    def items(self, sources, depth, width=None):
        items, names = [], []
        for _ in range(width or self.pick(1, 2, 3)):
            value = self.value(sources, depth)
            if not width and self.chance(0.1):
                source, columns = self.rng.choice(sources)
                items.append(self.pick("*", f"{source}.*"))
                names += columns
            elif self.chance(0.35):
                names.append(self.pick("size", "name", "depth", "id", "n", "m"))
                items.append(f"{value} as {names[-1]}")
            else:
                items.append(value)
                names.append(value.split(".")[-1] if "(" not in value and "+" not in value else "abs")
        return ", ".join(items), names

    def query(self, outer=(), depth=2, width=None):
        """With the names of its columns."""
        earlier, opening = self.queries, ""
        if depth > 0 and self.chance(0.15):
            name, (inner, columns) = self.pick("w", "boats", "docks"), self.query([], depth - 1)
            opening, self.queries = f"with {name} as ({inner}) ", {**earlier, name: columns}
        text, sources = self.sources(depth, outer)
        seen = [*sources, *sources, *outer]
        items, names = self.items(seen, depth, width)
        where = f" where {self.test(seen, depth)}" if self.chance(0.5) else ""
        key = self.pick(lambda: self.column(sources), lambda: self.rng.choice(names))
        order = f" order by {self.pick(key, key, f'({key})', f'{key} + 0')} {self.pick('', 'desc')}"
        plain = f"select {items} from {text}{where}"
        shapes = [plain, plain, plain + order, plain + order + " limit 2"]
        if len(names) == 1:
            shapes.append(lambda: f"{plain} union select id from {self.table()[0]} order by {names[0]}")
            shapes.append(f"select {items} from {text}{where} group by {key} having count(*) > 0")
            shapes.append(f"select sum({key}) over (partition by {self.column(sources)}) from {text}{where}")
        extra = [f"select distinct on ({key}) {items} from {text}{where} order by {key}", f"{plain} for share nowait"]
        query = opening + self.pick(*shapes, postgresql=extra)
        self.queries = earlier
        return query, names

    def write(self):
        table, columns = self.table()
        alias = self.pick("", "", "z")
        target, own = table + (f" as {alias}" if alias else ""), [(alias or table.split(".")[-1], columns)]
        one, two = map(self.spelt, self.rng.sample(columns[1:], 2))
        text, others = self.sources(1)
        returning = f" returning {self.items(own, 1)[0]}" if self.chance(0.5) else ""
        conflict = f"on conflict (id) do update set {one} = excluded.{two} + {self.value(own)}"
        return self.pick(
            lambda: f"update {target} set {one} = {self.value(own, 2)} where {self.test(own)}{returning}",
            lambda: f"update {target} set ({one}, {two}) = (1, {self.value(own)}){returning}",
            lambda: f"update {target} set {one} = {self.value(own)} from {text} where {self.test(own + others)}",
            lambda: f"delete from {target} where {self.test(own, 2)}{returning}",
            lambda: f"insert into {target} ({one}) {self.query(width=1)[0]}{returning}",
            lambda: f"insert into {target} (id, {two}) values (2, 9), (3, 8) {conflict}{returning}",
            lambda: f"with w as ({self.query(width=1)[0]}) delete from {target} where id in (select * from w)",
            postgresql=[
                lambda: f"delete from {target} using {text} where {self.test(own + others)}{returning}",
                lambda: f"with w as (insert into {target} ({one}) select 7 from {text} returning {two}) table w",
                lambda: (
                    f"merge into {target} using {(source := self.source(0, [], []))[0]} "
                    f"on {own[0][0]}.id = {source[1][0]}.id "
                    f"when matched then update set {one} = {self.value([*own, source[1]])} "
                    f"when not matched then insert (id, {two}) values (99, {self.column([source[1]])})"
                ),
            ],
            sqlite=[lambda: f"insert or replace into {target} (id, {one}) values (2, 9){returning}"],
        )

    def definition(self):
        table, columns = self.table()
        column, new = self.spelt(self.rng.choice(columns)), self.pick("fresh", "boats", "hulls", "trips")
        temp, own = self.pick("", "temp "), [(table, columns)]
        return self.pick(
            f"drop table {self.pick('', 'if exists ')}{self.pick(table, self.rng.choice(SLIPS))}",
            f"create {temp}table {new} (id int, size int check (size > 0)); insert into {new} values (1, 2)",
            f"create table fresh (id int, n int references {table} (id), foreign key (id) references fresh (n))",
            lambda: f"create {temp}{self.pick('table', 'view')} {new} as {self.query(depth=1)[0]}",
            lambda: f"create index i on {table} ({column} desc, abs(id)) where {self.test(own, 0)}",
            f"alter table {table} add column {self.pick('depth', 'size', 'crane')} int default 4",
            f"alter table {table} drop column {column}",
            f"alter table {table} rename column {column} to {self.pick('size', 'depth')}",
            f"alter table {table} rename to {new}",
            postgresql=[
                f"truncate {table}",
                f"alter table {table} add check ({column} > 0), alter {column} type bigint using {column} + 1",
                f"select {column} into {temp}{new} from {table}",
                f"create table fresh (like {table})",
                f"set local search_path = {self.pick('attic', 'yard')}, public",
                f"drop schema {self.pick('attic', 'attics')} cascade",
                f"alter table {table} set schema attic",
            ],
        )

    def statements(self):
        """One, or a definition and then something that it may bear on."""

        def plain():
            return self.pick(lambda: self.query()[0], lambda: self.query(depth=1)[0], self.write)

        return self.pick(lambda: [plain()], lambda: [plain()], lambda: [*self.definition().split("; "), plain()])
