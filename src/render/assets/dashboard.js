// The dashboard's frame: its tabs, search and keys. The URL's fragment is all of its state.

const tabs = data.folder ? {overview, changes, timeline, grid, comparison} : {timeline, grid};
const finder = element("input", {id: "search", type: "search", placeholder: "Search ( / )", ariaLabel: "Search series and commits"});
const nav = element("nav", {className: "controls"}, ...Object.keys(tabs).map(view => link(view[0].toUpperCase() + view.slice(1), {view})), finder);
let stage = element("div");

async function showView() {
    const at = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const focused = document.activeElement.id;
    const place = element("div", {id: "view", ariaBusy: "true"});
    at.view = at.view === "search" || Object.hasOwn(tabs, at.view) ? at.view : Object.keys(tabs)[0];
    nav.querySelectorAll("a").forEach(tab => { tab.ariaCurrent = tab.hash === href({view: at.view}) ? "page" : null; });
    finder.value = at.q ?? "";
    charts.splice(0).forEach(chart => chart.destroy());
    stage.replaceWith(place);
    stage = place;
    try {
        await (tabs[at.view] ?? search)(at, place);
    } catch (error) {
        place.append(element("p", {className: "warning", role: "alert"}, error.message));
    }
    place.ariaBusy = "false";
    document.getElementById(focused || "none")?.focus();
}

// Typing replaces the last search in the browser's history, and does not add to it.
finder.oninput = () => {
    const target = href({view: "search", q: finder.value});
    location.hash.includes("view=search") ? location.replace(target) : location.assign(target);
};

document.onkeydown = event => {
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey)
        return;
    const step = {ArrowLeft: "[rel=prev], #earlier", ArrowRight: "[rel=next], #later", "+": "#in", "-": "#out"}[event.key];
    const target = step ? stage.querySelector(step) : nav.querySelectorAll("a")[event.key - 1];
    if (event.key === "/") {
        event.preventDefault();
        finder.focus();
    }
    target?.click();
};

main.append(nav, stage);
window.onhashchange = matchMedia("(prefers-color-scheme: dark)").onchange = showView;
document.addEventListener("DOMContentLoaded", showView);
