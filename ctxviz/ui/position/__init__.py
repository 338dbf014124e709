"""The Position page: a detail fits in the window, but does the model use it?"""

import streamlit as st

from ctxviz.position import paper
from ctxviz.ui import text
from ctxviz.ui.position import measured, places
from ctxviz.ui.position.charts import paper_curves


def show() -> None:
    results = measured.newest()
    measured.headline(results)
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        measured.curve(results)
    with right.container(gap="xsmall"):
        placed = places.show()
        if any(each.is_buried for each in placed) or not placed:  # otherwise the list says it all
            text.notice(places.finding(placed), "warning" if placed else "info")
    measured.show()
    tendency()


def tendency() -> None:
    text.heading("What a study found", "A tendency, not a law.")
    text.chart(paper_curves(), paper.finding(), key="paper", height=270)
    text.caption(f"{paper.finding()} These are models of 2023. From {paper.CREDIT}.")
