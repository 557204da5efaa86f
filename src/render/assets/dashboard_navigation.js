// The dashboard's state, which is the parameters in the URL's fragment, and the visitor's place in each entry of the
// browser's history.

const FOCUSABLE = "a[href], button, summary";

function href(state) {
    return "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
}

function currentState() {
    const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (state.view !== "search" && !Object.hasOwn(tabs, state.view))
        state.view = Object.keys(tabs)[0];
    return state;
}

// TYPING names what is being typed. All of its keys share one entry of the history.
function navigate(state, {typing, keepPlace} = {}) {
    if (href(state) === location.hash)
        return;
    if (typing && typing === history.state?.typing)
        history.replaceState(history.state, "", href(state));
    else
        history.pushState({id: Math.random(), typing}, "", href(state));
    showView({keepPlace});
}

// Changes a part of the state, and stays at the same place in the same view.
function adjust(changes, typing) {
    navigate({...currentState(), ...changes}, {typing, keepPlace: true});
}

// Identifies the current entry of the history. One that a link has made has no ID yet.
function currentEntry() {
    if (!history.state)
        history.replaceState({id: Math.random()}, "");
    return history.state.id;
}

// The places outlast a reload or a visit to the forge, unless the browser is set to refuse all storage.
function storedPlaces() {
    try {
        return new Map(JSON.parse(sessionStorage.getItem("ghc-perf places")));
    } catch {
        return new Map();
    }
}

const places = storedPlaces(); // By the ID of their entry.

function storePlaces() {
    sessionStorage.setItem("ghc-perf places", JSON.stringify([...places]));
}

// A place is how far the page is scrolled, which folds of CONTENT are open, and which of its links has the focus.
function placeIn(content) {
    return {
        top: scrollY,
        folds: [...content.querySelectorAll("details")].map(fold => [fold.id, fold.open]),
        focus: [...content.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement),
    };
}

// Without a PLACE, this goes to the top.
function restorePlace(content, place) {
    const isOpen = new Map(place?.folds);
    for (const fold of content.querySelectorAll("details"))
        fold.open = isOpen.get(fold.id) ?? fold.open;
    scrollTo(0, place?.top ?? 0);
}

// Gives the focus to the element that now has the FORMERID, or to that of PLACE, or else to CONTENT.
function restoreFocus(content, place, formerId) {
    const successor = formerId === content.id ? null : document.getElementById(formerId);
    const target = successor ?? content.querySelectorAll(FOCUSABLE)[place?.focus] ?? content;
    target.focus({preventScroll: true});
}
