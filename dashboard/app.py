"""Routing: the bar of links, the sidebar, and then the page."""

import streamlit as st

import address
import navigation
import session

st.set_page_config("rpcore", layout="wide", initial_sidebar_state=310)
st.logo(navigation.VIEWS.with_name("logo.svg"), size="large")
path, page = navigation.route()
address.begin(path)
bar = st.container(gap="xsmall")
with bar:
    navigation.draw_bar(path)
    if path == navigation.LANDING:
        navigation.draw_welcome()

import sidebar  # noqa: E402  the library takes seconds to load, and the bar need not wait for it
import waiting  # noqa: E402

tab = session.tab()
tab.asked = asked = set[str]()
with st.container():  # always there, so that the page's own elements keep their places
    sidebar.draw(navigation.PAGES[path].controls)
settings = waiting.settings()
try:
    page.run()
finally:
    if tab.asked is asked:  # else a newer run has begun
        waiting.release_unwanted(tab, settings)
