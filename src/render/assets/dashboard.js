// The dashboard's frame: its tabs, search box and keys. All of its state is in the URL's fragment.

// A page with no data folder is the single file of `history show --chart`, which has two views.
const tabs = data.folder
    ? {overview: overviewView, changes: changesView, timeline: timelineView, grid: gridView, comparison: comparisonView}
    : {timeline: timelineView, grid: gridView};
const tabLinks = Object.keys(tabs).map(view => link(view[0].toUpperCase() + view.slice(1), {view}));
const searchBox = element("input", {
    id: "search", type: "search", placeholder: "Search ( / )", ariaLabel: "Search series and commits",
});
let currentView = element("div");

// Each of these keys clicks the element of the current view that its selector finds.
const KEY_TARGETS = {ArrowLeft: "[rel=prev], #earlier", ArrowRight: "[rel=next], #later", "+": "#in", "-": "#out"};

async function showView() {
    const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (state.view !== "search" && !Object.hasOwn(tabs, state.view))
        state.view = Object.keys(tabs)[0];
    for (const tab of tabLinks)
        tab.ariaCurrent = tab.hash === href({view: state.view}) ? "page" : null;
    searchBox.value = state.q ?? "";

    const focusedId = document.activeElement.id;
    const container = element("div", {id: "view", ariaBusy: "true"});
    destroyCharts();
    currentView.replaceWith(container);
    currentView = container;
    try {
        const drawView = tabs[state.view] ?? searchView;
        await drawView(state, container);
    } catch (error) {
        container.append(element("p", {className: "warning", role: "alert"}, error.message));
    }
    container.ariaBusy = "false";
    if (focusedId)
        document.getElementById(focusedId)?.focus();
}

// Typing replaces the last search in the browser's history, and does not add to it.
searchBox.oninput = () => {
    const target = href({view: "search", q: searchBox.value});
    if (location.hash.includes("view=search"))
        location.replace(target);
    else
        location.assign(target);
};

document.onkeydown = event => {
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey)
        return;
    if (event.key === "/") {
        event.preventDefault();
        searchBox.focus();
    } else if (KEY_TARGETS[event.key]) {
        currentView.querySelector(KEY_TARGETS[event.key])?.click();
    } else {
        tabLinks[Number(event.key) - 1]?.click();
    }
};

main.append(element("nav", {className: "controls"}, ...tabLinks, searchBox), currentView);
window.onhashchange = showView;
// A chart copies its colours when it is drawn, so a new colour scheme needs a new drawing.
matchMedia("(prefers-color-scheme: dark)").onchange = showView;
document.addEventListener("DOMContentLoaded", showView);
