// The dashboard's frame: its tabs, search box and keys, and the drawing of a view.
//
// A view is a function of the state and of an object that it fills in:
//   subject    what it shows, for the page's title
//   controls   see dashboard_controls.js. They are shown even if the view then fails, so that a slip can be corrected
//   content    the element to draw in. It joins the page only when the view is whole
//   whenShown  a function to call then, since a chart needs to know its size

// A page with no data folder is the single file of `history show --chart`, which has two views.
const tabs = data.folder
    ? {overview: overviewView, changes: changesView, timeline: timelineView, grid: gridView, comparison: comparisonView}
    : {timeline: timelineView, grid: gridView};
const tabLinks = Object.keys(tabs).map(view => link(viewName(view), {view}));
const searchBox = element("input", {
    id: "search", type: "search", placeholder: "Search ( / )", ariaLabel: "Search series and commits",
    spellcheck: false, autocomplete: "off",
});

// Each of these keys clicks the element that its selector finds.
const KEY_TARGETS = {ArrowLeft: "#older, #earlier", ArrowRight: "#newer, #later", "+": "#in", "=": "#in", "-": "#out"};

let shown = {content: element("div", {id: "view"})}; // The view that is on the page.
let newest = null;                                   // The last that was asked for, which may still be loading.

function viewName(view) {
    return view[0].toUpperCase() + view.slice(1);
}

function rememberPlace() {
    if (shown.entry)
        places.set(shown.entry, shown.placeBeforeSearch ?? placeIn(shown.content));
}

async function reportingFailure(view, action) {
    try {
        await action();
    } catch (error) {
        view.content.prepend(failureNote(error));
    }
}

function replaceView(view, state, keepPlace) {
    const focused = document.activeElement;
    const isFirst = !shown.entry;
    rememberPlace();
    const place = places.get(keepPlace ? shown.entry : view.entry);
    destroyCharts();
    showControls(view.controls);
    shown.content.replaceWith(view.content);
    shown = view;
    document.title = [view.subject, viewName(state.view), data.title].filter(Boolean).join(" \u00b7 ");
    for (const tab of tabLinks)
        tab.ariaCurrent = tab.hash === href({view: state.view}) ? "page" : null;
    reportingFailure(view, () => view.whenShown?.());
    restorePlace(view.content, place);
    // Nothing has the focus while it moves between two controls, and a redraw in that moment must not take it.
    if (!focused.isConnected || (focused === document.body && !keepPlace && !isFirst))
        restoreFocus(view.content, place, focused.id);
}

// The old view stays until the new one has its data, so that the page neither flickers nor loses its place.
async function showView({keepPlace} = {}) {
    const state = currentState();
    const content = element("div", {id: "view", tabIndex: -1, ariaBusy: "false"});
    const view = {entry: currentEntry(), controls: [], content};
    newest = view;
    shown.content.ariaBusy = "true";
    searchBox.value = state.q ?? "";
    const draw = tabs[state.view] ?? searchView;
    await reportingFailure(view, () => draw(state, view));
    if (view === newest)
        replaceView(view, state, keepPlace);
}

// The focus scrolls the page up to the search box, so the place to come back to is noted first.
function enterSearch() {
    shown.placeBeforeSearch = placeIn(shown.content);
    searchBox.focus();
    searchBox.select();
}

// The results may still be loading, and the links on the page are then those of the view before.
function focusFirstResult() {
    const focusFirstLink = () => shown.content.querySelector("a")?.focus();
    if (shown === newest)
        focusFirstLink();
    else
        newest.whenShown = focusFirstLink;
}

// Leaves the control that has the focus, and goes back to where any search began. One that a link opened began nowhere.
function handleEscape() {
    const place = shown.placeBeforeSearch;
    if (document.activeElement.matches("input, select"))
        document.activeElement.blur();
    if (history.state.typing === "search")
        history.back();
    else if (currentState().view === "search")
        navigate({view: Object.keys(tabs)[0]});
    else if (place)
        restorePlace(shown.content, place);
}

// AltGr, which some keyboards need for a slash or a bracket, reports itself as Ctrl and Alt.
function hasShortcutModifier(event) {
    return (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
}

function handleKey(event) {
    const inControl = event.target.matches("input, select");
    if (hasShortcutModifier(event) || event.isComposing)
        return;
    if (event.key === "Escape") {
        event.preventDefault(); // A search box would empty itself, and so search again.
        handleEscape();
    } else if (event.key === "Enter" && event.target === searchBox) {
        event.preventDefault();
        focusFirstResult();
    } else if (inControl) {
        return;
    } else if (event.key === "/") {
        event.preventDefault();
        enterSearch();
    } else if (KEY_TARGETS[event.key]) {
        main.querySelector(KEY_TARGETS[event.key])?.click();
    } else {
        tabLinks[Number(event.key) - 1]?.click();
    }
}

searchBox.oninput = () => {
    const isLinkedSearch = currentState().view === "search" && history.state.typing !== "search";
    navigate({view: "search", q: searchBox.value}, {typing: isLinkedSearch ? "linked search" : "search"});
};
searchBox.onblur = () => { shown.placeBeforeSearch = null; };
document.onkeydown = handleKey;
window.onhashchange = () => showView();
window.onpagehide = () => {
    rememberPlace();
    storePlaces();
};
// The browser would restore a place before the view is drawn.
history.scrollRestoration = "manual";
// A chart copies its colours when it is drawn, so a new colour scheme needs a new drawing.
matchMedia("(prefers-color-scheme: dark)").onchange = () => showView({keepPlace: true});
document.addEventListener("DOMContentLoaded", () => showView());

main.append(
    element("header", {}, main.querySelector("h1"), searchBox, element("nav", {}, ...tabLinks)),
    controlBar, shown.content, element("p", {id: "loading", role: "status"}, "Loading\u2026"));
