"use strict";
// The helpers that every page's script uses. Text reaches a page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
}

function percent(fraction) {
    return (100 * fraction).toFixed(1) + "%";
}

function seconds(value) {
    // From here on, three digits of milliseconds would round up to 1000.
    if (Math.abs(value) >= 0.9995)
        return value.toPrecision(4) + " s";
    return (1000 * value).toPrecision(3) + " ms";
}

function bytes(value) {
    const [size, unit] = [[1e9, "GB"], [1e6, "MB"], [1e3, "kB"]].find(([size]) => Math.abs(value) >= size) ?? [1, "B"];
    return `${Number((value / size).toPrecision(4))} ${unit}`;
}

// Each entry is [colour, text].
function legend(entries) {
    return element("ul", {className: "legend"}, ...entries.map(([colour, text]) => {
        const swatch = element("span", {className: "swatch"});
        swatch.style.background = colour;
        return element("li", {}, swatch, text);
    }));
}

// ALIGNMENT has a letter for each column: l, r or c. Each row is a list of texts or elements.
function table(titles, alignment, rows) {
    const line = (tag, cells) =>
        element("tr", {}, ...cells.map((cell, i) => element(tag, {className: alignment[i]}, cell)));
    const body = element("tbody");
    rows.forEach(cells => body.append(line("td", cells)));
    return element("div", {className: "scroll"}, element("table", {}, element("thead", {}, line("th", titles)), body));
}

function byteChanges(title, changes) {
    return table([title, "base", "new", "difference"], "lrrr", changes.map(item =>
        [item.name, bytes(item.base), bytes(item.new), (item.new > item.base ? "+" : "") + bytes(item.new - item.base)]));
}

function warnings() {
    return data.warnings.map(text => element("p", {className: "warning"}, `Warning: ${text}.`));
}

document.title = data.title;
main.replaceChildren(element("h1", {}, data.title));
