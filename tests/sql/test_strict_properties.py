"""Over generated catalogs, strict never resolves a reference that two entities fit, whatever the context favours."""

from conftest import effort, with_world
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disambig import Dialogue

# Few names, shared by every kind, so that they collide often. Each is a tuple of words.
NAMES = st.sampled_from([("stock",), ("cargo",), ("depot",), ("cargo", "weight"), ("depot", "stock"), ("zorp",)])
STYLES = ["_".join, lambda words: "".join(map(str.title, words)), " ".join]
QUOTINGS = ['"{}"', "[{}]", "`{}`"]
INSIDE = {None: ["database"], "database": ["schema"], "schema": ["table", "view"], "table": ["column"]}
INSIDE["view"] = INSIDE["table"]


@st.composite
def catalogs(draw):
    """Each entity's kind and path, by its id, and the world. All its names are written in one style."""
    style, paths, world = draw(st.sampled_from(STYLES)), {}, {}

    def fill(holder, kind, path):
        most = 2 if kind in (None, "database") else 3
        for name in draw(st.lists(NAMES, min_size=1, max_size=most, unique=True)) if kind in INSIDE else ():
            entity, own = f"e{len(world)}", draw(st.sampled_from(INSIDE[kind]))
            paths[entity] = (own, (*path, style(name)))
            prior = draw(st.sampled_from([1, 1, 500]))
            world[entity] = {"type": own, "display": style(name), "part_of": holder, "prior": prior}
            fill(entity, own, paths[entity][1])

    fill(None, None, ())
    return paths, world


def written(data, path):
    quoting = data.draw(st.sampled_from(QUOTINGS + ["{}"] * 3 * all(" " not in name for name in path)))
    return ".".join(map(quoting.format, path))


def within(world, entity, holder):
    return entity is not None and (entity == holder or within(world, world[entity]["part_of"], holder))


@settings(max_examples=effort(40, 15))
@given(catalog=catalogs(), data=st.data())
def test_a_name_resolves_exactly_when_one_entity_fits(spares, catalog, data):
    paths, world = catalog
    nlp, entities = with_world(spares[0], world), st.sampled_from(sorted(paths))
    for _ in range(4):
        meant = data.draw(entities)
        kind, path = paths[meant]
        said = path[-data.draw(st.integers(1, len(path))) :]
        said_kind = data.draw(st.sampled_from(["", "", kind]))
        scope = data.draw(st.sampled_from([None, None, *(e for e in world if within(world, meant, e))]))
        fitting = {
            entity
            for entity, (its_kind, its_path) in paths.items()
            if its_path[-len(said) :] == said and said_kind in ("", its_kind)
            if scope is None or within(world, entity, scope)
        }
        chat = Dialogue(nlp, policy="strict", location=data.draw(entities), known=[meant], scope=scope and [scope])
        chat(f"describe {kind} {written(data, path)}")  # so that it is the latest, too

        (mention,) = chat(f"describe {said_kind} {written(data, said)}", recent=[meant])._.mentions
        assert set(mention.entities) == fitting
        assert mention.status == ("resolved" if len(fitting) == 1 else "ambiguous")

        if mention.options:  # every option can be had by its number and by its label
            number = data.draw(st.integers(1, len(mention.options)))
            option, saved = mention.options[number - 1], chat.to_dict()
            assert {option.id for option in mention.options} == fitting
            for reply in (str(number), option.label):
                assert Dialogue.from_dict(nlp, saved).resolve(reply).mentions[0].entities == option.entities


@settings(max_examples=effort(40, 15))
@given(catalog=catalogs(), data=st.data())
def test_only_the_named_tables_count_for_a_column(spares, catalog, data):
    paths, world = catalog
    nlp = with_world(spares[0], world)
    relations = [entity for entity, (kind, _) in paths.items() if kind in ("table", "view")]
    tables = data.draw(st.lists(st.sampled_from(relations), min_size=1, max_size=3, unique=True))
    meant = data.draw(st.sampled_from([entity for entity, (kind, _) in paths.items() if kind == "column"]))
    name = paths[meant][1][-1]
    fitting = {entity for entity in world if world[entity]["part_of"] in tables and paths[entity][1][-1] == name}
    sources, column = [written(data, paths[table][1][-3:]) for table in tables], written(data, [name])

    text = f"select {column} from {' cross join '.join(sources)}"
    mention = Dialogue(nlp, policy="strict", recent=[meant])(text)._.mentions[0]
    assert set(mention.entities) == fitting
    assert mention.status == ["unknown", "resolved", "ambiguous"][min(len(fitting), 2)]


@settings(max_examples=effort(40, 15))
@given(catalog=catalogs(), data=st.data())
def test_a_slip_is_never_linked(spares, catalog, data):
    paths, world = catalog
    meant = data.draw(st.sampled_from(sorted(paths)))
    name = paths[meant][1][-1]
    slip = name[:2] + "q" + name[2:]

    (mention,) = Dialogue(with_world(spares[0], world), policy="strict")(f'describe "{slip}"')._.mentions
    assert (mention.status, mention.entities) == ("unknown", ())
    assert meant in [option.id for option in mention.options]
