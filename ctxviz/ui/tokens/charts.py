"""One sentence's tokens in each language, against English."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ctxviz.tokens import Sample
from ctxviz.ui.charts import FAINT, SERIES, figure


def languages(samples: Sequence[Sample]) -> go.Figure:
    """The first sample is the English one."""
    english = samples[0].tokens
    first = next(iter(english))
    ordered = sorted(samples, key=lambda sample: -sample.tokens[first])
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": tokenizer,
            "y": [sample.name for sample in ordered],
            "x": [sample.tokens[tokenizer] for sample in ordered],
            "text": [f"{sample.tokens[tokenizer] / english[tokenizer]:.1f}×" for sample in ordered],
            "textposition": "outside",
            "textfont": {"size": 15},
            "constraintext": "none",
            "cliponaxis": False,
            "marker": {"color": colour},
            "hovertemplate": "%{y}: %{x} tokens, %{text} English<extra></extra>",
        }
        for tokenizer, colour in zip(english, SERIES, strict=False)
    ]
    most = max(max(sample.tokens.values()) for sample in samples)
    return figure(
        traces,
        bargap=0.18,
        xaxis={"title": {"text": "Tokens"}, "gridcolor": FAINT, "range": [0, 1.15 * most]},
        yaxis={"autorange": "reversed", "dtick": 1, "tickfont": {"size": 15}},
    )
