"""The model card that goes into every model folder."""

from aspectra.runtime.folder import Manifest

_KINDS = {
    "joint": "It reads each sentence once, finds its aspect terms and judges them.",
    "word-vector": "It judges the terms that it is given; where none are given, the shipped model finds them.",
}


def model_card(manifest: Manifest, notes: str = "") -> str:
    architecture = manifest.architecture
    facts = {
        "Outputs": ", ".join(manifest.outputs),
        "Languages": ", ".join(manifest.languages).replace("*", "any"),
        "Started from": architecture.get("origin"),
        "Network": architecture.get("network"),
        "Precision": architecture.get("precision"),
    }
    sections = [
        f"# {manifest.name}",
        f"An aspectra model: open it with `aspectra.load(folder)` or `--model`. {_KINDS[manifest.kind]}",
        "\n".join(f"- {name}: {value}" for name, value in facts.items() if value),
        "## Training data",
        "\n".join(f"- {data}" for data in manifest.training_data),
    ]
    if manifest.scores:
        rows = (f"| {measure} | {score:g} |" for measure, score in manifest.scores.items())
        sections += ["## Scores", "\n".join(["| Measure | Score |", "|---|---|", *rows])]
    return "\n\n".join(filter(None, [*sections, notes.strip()])) + "\n"
