import ast

from conftest import ROOT

LAYERS = [
    *("errors", "types", "caching", "encoding", "resources", "files", "lang", "semantic", "world", "mentions"),
    *("linking", "dialogue", "sql", "pipeline", "prompts", "importers", "batch", "training", "authoring", "report"),
    *("service", "server", "agents", "cli"),
]


def test_each_layer_imports_only_from_those_before_it():
    package = ROOT / "spacy_disambig"
    upward = []
    for path in package.rglob("*.py"):
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if not layer.startswith("__") else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("spacy_disambig."):
                imported = node.module.split(".")[1]
                if LAYERS.index(imported) > LAYERS.index(layer):
                    upward.append(f"{path.relative_to(package)} imports {node.module}")
    assert upward == []
