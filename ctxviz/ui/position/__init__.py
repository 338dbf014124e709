"""The Position page: a detail fits in the window, but does the model use it?"""

import streamlit as st

from ctxviz.position import paper
from ctxviz.ui import text
from ctxviz.ui.position import measured, places
from ctxviz.ui.position.charts import paper_curves


def show() -> None:
    top = st.container()
    left, right = st.columns(2, gap="medium")
    with left.container(gap="small"):
        placed = places.show()
    with top:
        text.headline(
            places.finding(placed),
            "Fitting is not using: models tend to use the start and the end of a request best.",
        )
    with right.container(gap="xsmall"):
        tendency()
    measured.show()


def tendency() -> None:
    text.heading("What a study found", "A tendency, not a law.")
    text.chart(paper_curves(), paper.finding(), key="paper", height=270)
    text.caption(f"{paper.finding()} These are models of 2023. From {paper.CREDIT}.")
