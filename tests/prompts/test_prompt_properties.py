"""Every label leads back to its id, in generated worlds that are full of namesakes."""

from uuid import UUID

from conftest import effort, outcome, with_world
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disambig import Names, to_names

PLACES = {
    "p_town": {"display": "Ashford", "type": "place"},
    "p_mill": {"display": "mill", "type": "place", "location": "p_town"},
    "p_loft": {"display": "loft", "type": "place", "location": "p_mill"},
    "p_attic": {"display": "loft", "type": "place", "location": "p_inn"},
    "p_inn": {"display": "The Red Lion", "type": "place", "location": "p_town"},
    "p_owner": {"display": "Gregor", "type": "person"},
}
PLAIN_NAMES = ["Alice", "lever", "the Stranger"]
ODD_NAMES = [
    *("Alice", "alice", "Alice.", "Álice", "Alice of the mill", "Alice (deceased)", "Alice (nearby)", "Alice #2"),
    *("Al\nice", "Al\x00ice", "Ali\u200bce", "{{ Alice }}", "red lever", "levers", "Gregor's lever", "Will", "85"),
    *("???", ".", "🐉", "李明", "O'Brien & <Sons>", "&amp;", "p_mill", "the", "_", "\u202e"),
]
SENTENCES = ["{}", "Yesterday we saw {} again.", '"{}", he said.', "Where is {}?", "- **{}**: gone"]


def worlds(names):
    entity = st.fixed_dictionaries(
        {"display": names},
        optional={
            "type": st.sampled_from(["person", "elf", "object"]),
            "location": st.sampled_from([*list(PLACES)[:-1], "dark_cave"]),
            "part_of": st.just("p_owner"),
            "adjectives": st.lists(st.sampled_from(["red", "big", "large", "color:green"]), max_size=2),
            "attributes": st.sampled_from([{"status": "deceased"}, {"beard": True}, {"beard": False}]),
        },
    )
    entities = st.lists(entity, min_size=3, max_size=10)
    return entities.map(lambda found: PLACES | {str(UUID(int=i)): fields for i, fields in enumerate(found)})


odd_names = (
    st.sampled_from(ODD_NAMES) | st.sampled_from(PLAIN_NAMES) | st.text(min_size=1, max_size=6).filter(str.strip)
)
markers = st.sets(st.sampled_from(["kind", "status", "nearby"]))


def assert_lead_back(labels, names):
    for entity_id, label in labels.items():
        for sentence in SENTENCES:
            assert names.to_ids(sentence.format(label)) == sentence.format(entity_id)


@settings(max_examples=effort(25, 12))
@given(world=worlds(odd_names), markers=markers)
def test_every_label_leads_to_its_id(spares, world, markers):
    names = Names(with_world(spares[0], world), markers=markers)
    labels = {key: names.to_names(key, location="p_mill") for key in world}
    assert_lead_back(labels, names)
    assert names.to_names(list(world), location="p_mill") == list(labels.values())


@settings(max_examples=effort(25, 12))
@given(world=worlds(odd_names))
def test_every_label_from_a_function_leads_to_its_id(world):
    names = Names(lambda key: world[key]["display"])
    first_half = names.to_names(list(world)[::2])
    labels = dict(zip(world, names.to_names(list(world)), strict=True))
    assert_lead_back(labels, names)
    assert list(labels.values())[::2] == first_half


@settings(max_examples=effort(25, 12))
@given(world=worlds(odd_names), markers=markers)
def test_labels_need_no_memory_and_no_order(spares, world, markers):
    nlp, backwards = with_world(spares[0], world), with_world(spares[1], dict(reversed(world.items())))
    for key in world:
        assert Names(backwards).to_ids(to_names(key, nlp, markers=markers, location="p_mill")) == key


@settings(max_examples=effort(25, 12))
@given(world=worlds(st.sampled_from(PLAIN_NAMES)))
def test_the_pipeline_understands_labels(spares, world):
    nlp = with_world(spares[0], world)
    for key in world:
        assert outcome(nlp(to_names(key, nlp))) == [key]
