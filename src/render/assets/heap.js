// The page of a heap profile: its classes over time in bands, the GC pauses on the same axis, and a band's paths.

const BAND_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800", "#7b61c9",
                      "#8c6d46", "#3aa6a6"];
const REST_COLOUR = "#9aa5b0";
const PAUSE_COLOURS = ["#56b4e9", "#d55e00", "#7b61c9"];
// A class that never reaches this share of the largest census is left in the band of the rest.
const THINNEST_BAND = 0.005;
// Resident memory is drawn unless it is this many times the live heap.
const MOST_RESIDENT = 4;
// The drawing's own units. It is scaled to the page.
const WIDTH = 1000, LEFT = 70, RIGHT = 16, TOP = 12, HEAP_HEIGHT = 320, PAUSE_HEIGHT = 110, GAP = 34, BOTTOM = 26;

function shape(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    node.append(...children);
    return node;
}

function largest(values) {
    return values.reduce((most, value) => Math.max(most, value), 0);
}

// Returns round values from 0 to MOST, about COUNT of them.
function ticks(most, count) {
    const power = 10 ** Math.floor(Math.log10(most / count));
    const step = power * [1, 2, 5, 10].find(factor => power * factor * count >= most);
    return Array.from({length: Math.floor(most / step) + 1}, (_, i) => i * step);
}

// One of the two charts. X is the function that places a time in both.
class Panel {
    constructor(drawing, x, top, height, most, format) {
        this.drawing = drawing;
        this.x = x;
        this.y = value => top + height * (1 - value / (most || 1));
        for (const value of ticks(most || 1, height / 55)) {
            const y = this.y(value);
            drawing.append(shape("line", {class: "rule", x1: LEFT, x2: WIDTH - RIGHT, y1: y, y2: y}),
                           shape("text", {x: LEFT - 8, y: y + 4, "text-anchor": "end"}, value ? format(value) : "0"));
        }
    }

    // Each point is [seconds, value].
    place(points) {
        return points.map(([time, value]) => `${this.x(time).toFixed(1)},${this.y(value).toFixed(1)}`).join(" ");
    }

    addLine(className, points) {
        this.drawing.append(shape("polyline", {class: className, points: this.place(points)}));
    }
}

// Lists the bands from the bottom up. The last has all that is in no other.
function bandsOf(heap) {
    const peak = largest(heap.censuses.map(census => census.live_bytes));
    const bands = heap.bands.filter(band => largest(band.sizes) >= THINNEST_BAND * peak).slice(0, BAND_COLOURS.length)
                            .map((band, i) => ({...band, colour: BAND_COLOURS[i]}));
    const sizes = heap.censuses.map((census, i) => bands.reduce((rest, band) => rest - band.sizes[i], census.live_bytes));
    const rest = {name: "all other classes", colour: REST_COLOUR, sizes, bytes: sizes[heap.described], paths: [],
                  count: null, growth: null};
    return largest(sizes) > THINNEST_BAND * peak ? [...bands, rest] : bands;
}

// Returns the points of the resident memory, or none if those would squeeze the bands flat.
function residentOf(heap) {
    const points = heap.censuses.filter(census => census.resident_bytes !== null)
                                .map(census => [census.seconds, census.resident_bytes]);
    const fits = largest(points.map(([, value]) => value)) < MOST_RESIDENT * largest(heap.censuses.map(census => census.live_bytes));
    return fits ? points : [];
}

// A lone census is drawn as a column, since an area needs two.
function drawBands(panel, heap, bands, end, onPick) {
    const isLone = heap.censuses.length === 1;
    const columns = isLone ? [[heap.censuses[0].seconds - end / 40, 0], [heap.censuses[0].seconds, 0]]
                           : heap.censuses.map((census, i) => [census.seconds, i]);
    let floor = columns.map(([time]) => [time, 0]);
    for (const band of bands) {
        const roof = floor.map(([time, value], i) => [time, value + band.sizes[columns[i][1]]]);
        const points = panel.place([...roof, ...[...floor].reverse()]);
        band.area = shape("polygon", {class: "area", points, fill: band.colour}, shape("title", {}, band.name));
        band.area.addEventListener("click", () => onPick(band));
        panel.drawing.append(band.area);
        floor = roof;
    }
    panel.addLine("resident", residentOf(heap));
}

function pauseColour(generation) {
    return PAUSE_COLOURS[Math.min(generation, PAUSE_COLOURS.length - 1)];
}

// Each pause is a bar as wide as it lasts, and as high. The shortest still get a pixel.
function drawPauses(panel, pauses) {
    for (const {generation, points} of pauses) {
        const bars = points.map(([time, pause]) => {
            const width = Math.max(panel.x(time + pause) - panel.x(time), 1).toFixed(1);
            const height = Math.max(panel.y(0) - panel.y(pause), 1).toFixed(1);
            return `M${panel.x(time).toFixed(1)},${panel.y(0)}v-${height}h${width}v${height}z`;
        });
        panel.drawing.append(shape("path", {class: "pauses", d: bars.join(""), fill: pauseColour(generation)}));
    }
}

function drawing(heap, bands, onPick) {
    const pauses = heap.pauses.flatMap(generation => generation.points);
    const end = largest([...heap.censuses.map(census => census.seconds), ...pauses.map(([time, pause]) => time + pause)]) || 1;
    const x = time => LEFT + (WIDTH - LEFT - RIGHT) * time / end;
    const height = TOP + HEAP_HEIGHT + (pauses.length ? GAP + PAUSE_HEIGHT : 0) + BOTTOM;
    const svg = shape("svg", {class: "heap", viewBox: `0 0 ${WIDTH} ${height}`, role: "img",
                              "aria-label": "The live heap and the GC pauses over time"});
    const most = largest([...heap.censuses.map(census => census.live_bytes),
                          ...[...residentOf(heap), ...heap.live].map(([, value]) => value)]);
    const upper = new Panel(svg, x, TOP, HEAP_HEIGHT, most, bytes);
    if (bands.length)
        drawBands(upper, heap, bands, end, onPick);
    else
        upper.addLine("live", heap.live);
    if (pauses.length) {
        const top = TOP + HEAP_HEIGHT + GAP;
        svg.append(shape("text", {x: LEFT, y: top - 6}, "GC pauses"));
        drawPauses(new Panel(svg, x, top, PAUSE_HEIGHT, largest(pauses.map(([, pause]) => pause)), seconds), heap.pauses);
    }
    for (const time of ticks(end, 10))
        svg.append(shape("text", {x: x(time), y: height - 6, "text-anchor": "middle"}, `${Number(time.toPrecision(6))} s`));
    return svg;
}

function pathsOf(band) {
    if (!band.paths.length)
        return [element("p", {className: "faint"}, "No paths are known for this band.")];
    return band.paths.map(path => element("div", {className: "path"},
        element("strong", {}, bytes(path.bytes)),
        element("ol", {}, ...path.steps.slice(1).map(step => element("li", {}, step === "..." ? step : `held by ${step}`))),
        element("p", {className: "faint"}, path.effect)));
}

function bandsTable(bands, onPick) {
    return table(["class", "live", "growth", "objects"], "lrrr", bands.map(band => {
        const swatch = element("span", {className: "swatch"});
        swatch.style.background = band.colour;
        band.button = element("button", {className: "pick", onclick: () => onPick(band)}, swatch, band.name);
        const growth = band.growth === null ? "" : (band.growth > 0 ? "+" : "") + bytes(band.growth);
        return [band.button, bytes(band.bytes), growth, band.count ? String(band.count) : ""];
    }));
}

function keyOf(heap) {
    const entries = heap.pauses.map(({generation, count}) => [pauseColour(generation), `generation ${generation}: ${count} collections`]);
    const resident = largest(heap.censuses.map(census => census.resident_bytes));
    if (resident)
        entries.unshift(["var(--faint)", `resident memory, up to ${bytes(resident)}: ${residentOf(heap).length ? "dashed" : "off the scale"}`]);
    if (!heap.censuses.length)
        entries.unshift(["var(--accent)", "live bytes after each major collection"]);
    return legend(entries);
}

function showHeap(heap) {
    const bands = bandsOf(heap);
    const details = element("section", {className: "paths", ariaLive: "polite"});
    const pick = chosen => {
        for (const band of bands) {
            band.area.classList.toggle("chosen", band === chosen);
            band.button.setAttribute("aria-pressed", band === chosen);
        }
        details.replaceChildren(element("h2", {}, `What holds ${chosen.name}`), ...pathsOf(chosen));
    };
    if (data.heaps.length > 1)
        main.append(element("h2", {}, heap.name));
    main.append(element("p", {className: "faint"}, heap.command ?? ""), drawing(heap, bands, pick), keyOf(heap));
    if (bands.length) {
        const at = `The census at ${seconds(heap.censuses[heap.described].seconds)}`;
        main.append(element("div", {className: "sides"},
                            element("section", {}, element("h2", {}, at), bandsTable(bands, pick)), details));
        pick(bands.reduce((best, band) => (band.growth ?? 0) > (best.growth ?? 0) ? band : best));
    }
    main.append(...heap.notes.map(note => element("p", {className: "faint"}, note)));
}

data.heaps.forEach(showHeap);
