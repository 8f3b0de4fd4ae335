"""Questions among variants, and ranges in large worlds, other languages and a user's own language."""

import pytest

from spacy_disambig import Dialogue, build


def titled(*titles):
    return {f"v{n}": {"name": title, "type": "product"} for n, title in enumerate(titles)}


def questions(world, *turns, **options):
    chat = Dialogue(build(world, **options))
    docs = [chat(turn) for turn in turns]
    return [doc._.pending_question.text if doc._.pending_question else doc._.mentions[0].entities for doc in docs]


def test_the_model_is_asked_first():
    world = titled(*(f"Corvid Slate {model} {size}" for model in ("4", "4 Max") for size in ("1TB", "64GB")))
    assert questions(world, "I want the Corvid Slate", "Corvid Slate 4 Max", "64") == [
        "Which model: Corvid Slate 4 or Corvid Slate 4 Max?",
        "Which capacity: 64GB or 1TB?",
        ("v3",),
    ]


def test_a_stock_number_is_not_asked_about():
    world = titled("Tern Kettle - Red - K10", "Tern Kettle - Red - K11", "Tern Kettle - Blue - K12")
    assert questions(world, "I want the Tern Kettle") == ["Which colour: Red or Blue?"]


@pytest.mark.parametrize("titles", [("Desk Lamp Red", "Desk Lamp Blue"), ("Desk Lamp, Oslo", "Desk Lamp, Bergen")])
def test_a_few_plain_names_are_listed_whole(titles):
    assert questions(titled(*titles), "I want the Desk Lamp")[0].startswith("Do you mean")


def test_things_with_one_name_are_asked_by_size_only_where_sizes_are_codes():
    def sized(*sizes):
        return {size: {"name": "cap", "attributes": {"size": size}} for size in sizes}

    assert questions(sized("L", "S"), "take the cap") == ["Which size: S or L?"]
    assert questions(sized("large", "small"), "take the cap") == ["Do you mean the large cap or the small cap?"]


def test_spanish():
    world = titled(*(f"Abrigo Cierzo - {colour} / {size}" for colour in ("Rojo", "Azul") for size in "SL"))
    assert questions(world, "quiero el abrigo Cierzo", "azul", "grande", lang="es") == [
        "¿Qué color: Rojo o Azul?",
        "¿Qué talla: S o L?",
        ("v3",),
    ]
    world = {
        "a": {"name": "tetera Garza", "attributes": {"precio": 19.5}},
        "b": {"name": "tetera Mirlo", "attributes": {"precio": 1200}},
    }
    assert questions(world, "quiero la tetera de más de 1.000 €", lang="es") == [("b",)]
    assert questions(world, "quiero la tetera de 19,50 €", lang="es") == [("a",)]
    assert questions(world, "quiero la tetera", "menos de cien", lang="es")[1] == ("a",)


def test_a_language_file_with_and_without_ranges(tmp_path):
    world = {name: {"name": f"{name} ketel", "attributes": {"prijs": n}} for name, n in (("a", 10), ("b", 90))}
    path = tmp_path / "nl.toml"
    path.write_text('version = 1\ncode = "nl"\n[roles]\ndefinite = "de"\n', encoding="utf-8")
    assert build(world, lang=path)("de ketel, € 50")._.mentions[0].status == "ambiguous"
    with path.open("a", encoding="utf-8") as file:
        file.write('[ranges]\nbelow = "onder"\n[quantities]\nprice = { attributes = "prijs", units = ["€ euro"] }\n')
    assert build(world, lang=path)("de ketel onder €50")._.mentions[0].entities == ("a",)


def test_a_range_among_thousands_follows_changes():
    nlp = build({f"k{n}": {"name": "kettle", "attributes": {"price": n} if n % 7 else {}} for n in range(3000)})
    ask = "list the kettles between $1,000 and $1,500"
    meant = {f"k{n}" for n in range(1000, 1501) if n % 7}
    assert set(nlp(ask)._.mentions[0].entities) == meant
    nlp.get_pipe("disambig_matcher").kb.update("k5", attributes={"price": 1200})
    assert set(nlp(ask)._.mentions[0].entities) == meant | {"k5"}
