"""What lets a result draw itself in a notebook, and give a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from evenhand.document import Document
from evenhand.html import pages

if TYPE_CHECKING:
    import polars as pl

_FRAME = Markup(
    '<iframe sandbox title="Evenhand" srcdoc="{}" '
    'style="width:100%;height:36rem;border:0;resize:vertical"></iframe>'
)
# A frame has little room. Without the base, a link within the page would load the notebook in it.
_FRAMED = """<base href="about:srcdoc"><style>
:root { font-size: 13px; }
header.bar, #summary > h2 { display: none; }
main { max-width: none; padding-top: .75rem; gap: .6rem; }
h1 { font-size: 1.3rem; }
.card { padding: .4rem 1rem .8rem; }
</style></head>"""


class Displayed(ABC):
    @abstractmethod
    def _rows(self) -> Sequence[Mapping[str, Any]]:
        """One for each row of the data frame. A mapping within a row becomes several columns."""

    @abstractmethod
    def _document(self) -> Document: ...

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame([_flat(row) for row in self._rows()], infer_schema_length=None)

    def to_pandas(self) -> Any:
        import pandas as pd  # type: ignore[import-untyped]

        return pd.DataFrame([_flat(row) for row in self._rows()])

    def to_html(self) -> str:
        """The whole page, as `--html` writes it."""
        return pages.page(self._document())

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the page's style sheet leaves the notebook alone."""
        return str(_FRAME.format(str(self.to_html()).replace("</head>", _FRAMED, 1)))


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """A figure `auc` becomes the columns `auc`, `auc_low` and `auc_high`."""
    columns: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, Mapping):
            columns |= {
                name if part == "estimate" else f"{name}_{part}": own for part, own in value.items()
            }
        else:
            columns[name] = value
    return columns
