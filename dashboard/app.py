"""Page configuration and navigation."""

import streamlit as st

PAGES = {
    "data": "Data",
    "projections": "Projections",
    "ensemble-size": "Ensemble size",
    "threshold": "Threshold",
    "variables": "Variables",
    "compare": "Compare",
    "predict": "Predict",
    "lessons": "Lessons",
    "high-dimensions": "High dimensions",
}


def landing() -> None:
    """Streamlit's default page can have no path of its own, so this one leads to the real one."""
    st.switch_page("views/projections.py")


st.set_page_config("rpcore", layout="wide", initial_sidebar_state="expanded")
pages = [
    st.Page(f"views/{path.replace('-', '_')}.py", title=title, url_path=path)
    for path, title in PAGES.items()
]
page = st.navigation([st.Page(landing, default=True, visibility="hidden"), *pages], position="top")

with st.spinner("Starting. The first start ever compiles the fast code: up to half a minute."):
    import sidebar

    sidebar.warm_up()
sidebar.draw(is_data_page=page.url_path == "data")
page.run()
