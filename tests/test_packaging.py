import ast
import re
import zipfile

from conftest import ROOT
from hatchling.builders.wheel import WheelBuilder

PACKAGE = ROOT / "src" / "aspectra"
LAYERS = [
    {"highlight", "errors"},
    {"results", "scratch", "database"},
    {"text"},
    {"runtime"},
    {"files", "analyzer", "query", "topics", "topic_hits"},
    {"points"},
    {"insights", "labelled"},
    {"pipeline", "training"},
    {"papers"},
    {"frames", "custom_models", "server", "spark"},
    {"cli", "__init__", "__main__"},
]


def test_the_wheel_holds_the_model_and_is_small(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    sizes = {member.filename: member.file_size for member in zipfile.ZipFile(wheel).infolist()}
    needed = ["models/reviews-en/model.onnx", "insights/page/script/csv.js", "server/page.html", "topic_lists/apps.txt"]
    needed += ["text/languages.npz", "models/reviews-multi/model.onnx"]
    assert {f"aspectra/{name}" for name in needed} <= sizes.keys()
    multilingual = sum(size for name, size in sizes.items() if "/reviews-multi/" in name)
    assert multilingual <= 45e6 and sum(sizes.values()) - multilingual <= 35e6


def test_imports_point_downwards_and_only_training_needs_torch():
    depth = {name: index for index, names in enumerate(LAYERS) for name in names}
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        for top, *rest in (module.split(".") for module in modules):
            assert top != "torch" or layer in ("training", "papers"), path
            assert top != "aspectra" or not rest or depth[rest[0]] <= depth[layer], path


def test_the_python_examples_in_the_docs_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for page in ("README.md", "docs/python.md"):
        exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)), {})
    assert "pizza positive" in capsys.readouterr().out
