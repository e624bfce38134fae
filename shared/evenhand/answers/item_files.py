"""A teacher's items, from YAML or a table, and the plans pinned beside them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from evenhand.answers.items import Item, item_of
from evenhand.answers.plans import Plan
from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode
from evenhand.spreadsheets.reading import read_table

QUESTION_ID = ("question_id", "item_id", "qid")
_COLUMNS = {
    "question_id": (*QUESTION_ID, "id"),
    "question": ("question", "question_text", "prompt"),
    "reference_answer": ("reference_answer", "reference", "model_answer", "correct_answer"),
    "guide": ("guide", "scoring_guide", "rubric"),
    "criteria": ("criteria",),
    "max_score": ("max_score", "points"),
}
_YAML = (".yaml", ".yml", ".json")
_TAB_WIDTHS = (4, 2, 8)
_FOR_ITEM = "for_item"


class _TextLoader(yaml.SafeLoader):
    """Keeps what was typed: "No" is an answer and "007" an id. A repeated key is an error."""

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own class attribute)
        first: [pair for pair in pairs if pair[0].endswith((":null", ":merge"))]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:  # noqa: FBT001, FBT002 (as PyYAML calls it)
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def read_items(path: Path) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for where, fields in _from_yaml(path) if path.suffix.lower() in _YAML else _from_table(path):
        try:
            item = item_of(fields)
        except InputError as error:
            raise InputError(f"{where}: {error}.") from None
        if items.setdefault(item.question_id, item) != item:
            raise InputError(f"{where}: an earlier item has the id {item.question_id!r}.")
    if not items:
        raise InputError(f"{path} holds no item.")
    return items


def pins_of(items_file: Path) -> Path:
    return items_file.with_name(f"{items_file.stem}.plans.yaml")


def with_plans(items: Mapping[str, Item], path: Path) -> tuple[dict[str, Item], list[str]]:
    """The items with the file's plans pinned, and the ids of those changed since their plan."""
    plans = _yaml(path) or {}
    if not isinstance(plans, dict) or not all(isinstance(plan, dict) for plan in plans.values()):
        raise InputError(f"{path} should hold a plan under each question id, as `plan` prints.")
    pinned, changed = dict(items), []
    for question_id, plan in plans.items():
        if (item := items.get(question_id)) is None:
            raise InputError(f"{path} has a plan for {question_id!r}, which is not an item.")
        if plan.pop(_FOR_ITEM, None) not in (None, _fingerprint(item)):
            changed.append(question_id)
        try:
            pinned[question_id] = item_of({**dict(item), "plan": plan})
        except InputError as error:
            raise InputError(f"{path}, {question_id}: {error}.") from None
    return pinned, changed


def plans_as_yaml(items: Mapping[str, Item], plans: Mapping[str, Plan]) -> str:
    shown = {
        question_id: {
            _FOR_ITEM: _fingerprint(items[question_id]),
            "criteria": [
                {**c.model_dump(exclude_defaults=True), "threshold": c.threshold}
                for c in plan.criteria
            ],
            **plan.model_dump(mode="json", include={"rule", "otherwise"}, exclude_defaults=True),
        }
        for question_id, plan in plans.items()
    }
    return yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, width=100)


def _fingerprint(item: Item) -> str:
    return item.model_copy(update={"plan": None}).digest[:12]


def _yaml(path: Path) -> Any:
    """Editors put in tabs and no-break spaces, which YAML does not take for indentation."""
    text, errors = decode(path.read_bytes()).replace("\xa0", " "), []
    for spaced in dict.fromkeys(text.expandtabs(width) for width in _TAB_WIDTHS):
        try:
            documents = [d for d in yaml.load_all(spaced, _TextLoader) if d is not None]
        except (yaml.YAMLError, RecursionError) as error:
            errors.append(error)
        else:
            return documents[0] if len(documents) == 1 else documents
    mark = getattr(errors[0], "problem_mark", None)
    where = f"{path}, line {mark.line + 1}" if mark else str(path)
    problem = getattr(errors[0], "problem", None) or " ".join(str(errors[0]).split())
    raise InputError(f"{where}: this is not valid YAML ({problem}).")


def _from_yaml(path: Path) -> Iterator[tuple[str, Any]]:
    """One item, a list of them, or a mapping from their ids; any of these under `items`."""
    found = _yaml(path)
    if isinstance(found, dict):
        found = found.get("items") or found.get("questions") or found
    if isinstance(found, dict) and found and all(isinstance(v, dict) for v in found.values()):
        found = [{"question_id": name, **fields} for name, fields in found.items()]
    for number, fields in enumerate(found if isinstance(found, list) else [found], start=1):
        if not isinstance(fields, dict):
            raise InputError(f"{path}, item {number}: it should have `question_id` and `question`.")
        yield f"{path}, item {number}", fields


def _from_table(path: Path) -> Iterator[tuple[str, Any]]:
    table = read_table(path, expect=[name for names in _COLUMNS.values() for name in names])
    for needed in ("question_id", "question"):
        table.require(*_COLUMNS[needed])
    if not any(table.find(*_COLUMNS[field]) for field in ("guide", "criteria")):
        table.require(*_COLUMNS["reference_answer"])
    found = {field: table.find(*names) for field, names in _COLUMNS.items()}
    cells = {field: table.text(column) for field, column in found.items() if column}
    for index in range(len(table)):
        fields: dict[str, Any] = {name: said[index] for name, said in cells.items() if said[index]}
        if "criteria" in fields:
            fields["criteria"] = [c for c in re.split(r"[;\n]", fields["criteria"]) if c.strip()]
        yield table.where(index), fields
