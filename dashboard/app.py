"""Routing: the bar of links, the sidebar, and then the page."""

import streamlit as st

from drawing import downloads
from settings import navigation, sidebar
from state import address, session, waiting, warm_up
from uploading import uploads, welcome

st.set_page_config("rpcore", layout="wide", initial_sidebar_state=310)
st.logo(navigation.VIEWS.with_name("logo.svg"), size="large")
downloads.keep_recent()
path, page = navigation.route()
last_page = session.tab().page
address.begin(path)
if last_page != path:
    session.store().messages = []
if last_page is None and navigation.LANDING == "data" and not address.carried():
    address.write({"data": address.OWN})
with st.container(gap="xsmall"):  # always there, so that the page keeps its place
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        bar = st.container(width="content").empty()
        waiting.corner.set(st.container())
        waiting.has_cancel.set(False)
    if not page.url_path and not address.is_own() and not address.read("rule"):  # the first screen
        navigation.draw_welcome()
    above = st.container(gap="xsmall")
with bar:
    navigation.draw_bar(path)

tab, carried = session.tab(), address.carried()
tab.asked = asked = set[str]()
uploads.open_given_project()
with above:
    messages = st.container()
    has_data = sidebar.draw(path)
    with messages:
        uploads.draw_messages()
if address.carried() != carried:  # the links must not carry what a control has refused
    with bar:
        navigation.draw_bar(path)
settings = waiting.settings()
try:
    if has_data:
        page.run()
    else:
        welcome.draw()
    address.publish()
finally:
    if tab.asked is asked:  # else a newer run has begun
        waiting.release_unwanted(tab, settings)
        if not any(request.job.is_running for request in tab.requests.values()):
            warm_up.start()
