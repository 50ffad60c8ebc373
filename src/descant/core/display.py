"""How results look in a notebook."""

from html import escape
from typing import ClassVar

import polars as pl

ROWS = 10


class Displayed:
    """Shows a result as its summary and the first rows of its tables."""

    # The attributes to show. By default, every field that holds a table.
    shown: ClassVar[tuple[str, ...]] = ()

    def summary(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        parts = [f'<pre style="white-space: pre-wrap">{escape(self.summary())}</pre>']
        for name in self.shown or getattr(self, "__dataclass_fields__", ()):
            if isinstance(table := getattr(self, name), pl.DataFrame):
                with pl.Config(tbl_rows=ROWS, float_precision=3, tbl_hide_column_data_types=True):
                    parts.append(f"<p><code>.{name}</code></p>{table._repr_html_()}")
        # Notebooks read text between dollar signs as mathematics, unless told otherwise.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
