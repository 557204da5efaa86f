"use strict";
// What every page shares. Text reaches a page only as text nodes, never as markup.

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
    return value >= 1 ? value.toPrecision(4) + " s" : (1000 * value).toPrecision(3) + " ms";
}

function legend(entries) {
    return element("ul", {className: "legend"}, ...entries.map(([colour, text]) => {
        const swatch = element("span", {className: "swatch"});
        swatch.style.background = colour;
        return element("li", {}, swatch, text);
    }));
}

document.title = data.title;
main.append(element("h1", {}, data.title));
