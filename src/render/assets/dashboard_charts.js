// The dashboard's charts, by Chart.js.

// Okabe and Ito's colours, which the colour-blind can tell apart.
const BAR_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
const charts = [];

function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue("--" + name);
}

function chartBox(label, height) {
    const box = element("div", {className: "chart"}, element("canvas", {role: "img", ariaLabel: label}));
    box.style.height = height + "px";
    return box;
}

function draw(box, settings) {
    Object.assign(Chart.defaults, {color: colour("faint"), borderColor: colour("rule"), animation: false, maintainAspectRatio: false});
    charts.push(new Chart(box.firstChild, settings));
    return charts.at(-1);
}

function stroke(context, style, ...lines) {
    context.save();
    context.strokeStyle = style;
    context.beginPath();
    for (const [x1, y1, x2, y2] of lines) {
        context.moveTo(x1, y1);
        context.lineTo(x2, y2);
    }
    context.stroke();
    context.restore();
}

function errorBars(dots) {
    return {id: "errorBars", beforeDatasetsDraw({ctx, scales: {x, y}}) {
        stroke(ctx, colour("accent") + "55", ...dots.filter(dot => dot.margin > 0).map(dot =>
            [x.getPixelForValue(dot.x), y.getPixelForValue(dot.y - dot.margin), x.getPixelForValue(dot.x), y.getPixelForValue(dot.y + dot.margin)]));
    }};
}

// Dragging across the chart zooms; a click opens the nearest commit.
function followPointer(box, chart, onZoom, onPick) {
    const band = element("div", {className: "selection", hidden: true});
    let start = null;
    box.append(band);
    chart.canvas.onpointerdown = event => { start = event.offsetX; chart.canvas.setPointerCapture(event.pointerId); };
    chart.canvas.onpointermove = event => {
        band.hidden = start === null;
        Object.assign(band.style, {left: Math.min(start, event.offsetX) + "px", width: Math.abs(event.offsetX - start) + "px"});
    };
    chart.canvas.onpointercancel = () => { start = null; band.hidden = true; };
    chart.canvas.onpointerup = event => {
        const [from, to] = [start, event.offsetX].map(x => chart.scales.x.getValueForPixel(x)).sort((a, b) => a - b);
        if (start !== null)
            Math.abs(event.offsetX - start) > 8 ? onZoom(Math.floor(from), Math.ceil(to)) : onPick(from);
        chart.canvas.onpointercancel();
    };
}

function timelineScales(series, commits, dots, [from, to], small) {
    const bounded = dots.flatMap(dot => [dot.y - (dot.margin || 0), dot.y + (dot.margin || 0)]);
    return {
        x: {type: "linear", min: from, max: to, display: !small, grid: {display: false},
            ticks: {precision: 0, includeBounds: false, maxRotation: 0, autoSkipPadding: 24, callback: index => commits[index]?.tags[0] ?? commits[index]?.id.slice(0, 7)}},
        y: {suggestedMin: bounded.reduce((a, b) => Math.min(a, b), Infinity), suggestedMax: bounded.reduce((a, b) => Math.max(a, b), -Infinity),
            ticks: {maxTicksLimit: small ? 3 : 8, callback: value => figure(value, series.unit, 6)}},
    };
}

// RANGE is of places in the history. BASELINE, if any, is {name, mean}.
function timelineChart(box, series, {readings, points}, commits, range, {baseline, small} = {}) {
    const within = index => index >= range[0] && index <= range[1];
    // One reading beyond each end lets the line run to the edge.
    const reaches = i => (readings[i + 1]?.id > range[0] && readings[i].id < range[0]) || (readings[i - 1]?.id < range[1] && readings[i].id > range[1]);
    const dots = readings.filter((reading, i) => within(reading.id) || reaches(i)).map(reading => ({x: reading.id, y: reading.mean, margin: reading.detail}));
    const marks = verdict => points.filter(point => (point.verdict === "regressed") === (verdict === "regressed") && within(point.index))
                                   .map(point => dots.find(dot => dot.x === point.index));
    const dotted = {showLine: false, pointRadius: small ? 5 : 8, pointHoverRadius: 9, pointStyle: "triangle", order: -1};
    const datasets = [
        {label: "mean", data: dots.filter(dot => commits[dot.x].mainline), borderColor: colour("accent"), backgroundColor: colour("accent"),
         borderWidth: 1.5, pointRadius: dots.length > 200 || (small && dots.length > 1) ? 0 : 2},
        {label: "merged branch", data: dots.filter(dot => !commits[dot.x].mainline), showLine: false, backgroundColor: colour("faint"), pointRadius: 2},
        {label: "regressed", data: marks("regressed"), ...dotted, backgroundColor: colour("bad")},
        {label: "improved or changed", data: marks("improved"), ...dotted, rotation: 180, backgroundColor: colour("ink")},
        {label: baseline?.name, data: baseline ? range.map(x => ({x, y: baseline.mean})) : [], borderColor: colour("faint"), borderDash: [6, 4], borderWidth: 1.5, pointRadius: 0, pointStyle: "line"},
    ].filter(dataset => dataset.data.length);
    const callbacks = {
        title: ([item]) => item ? `${commits[item.raw.x]?.short} ${commits[item.raw.x]?.subject.slice(0, 60)}` : "",
        label: ({raw, dataset}) => `${dataset.label}: ${figure(raw.y, series.unit, 6)}` + (raw.margin > 0 ? ` \u00b1 ${figure(raw.margin, series.unit, 2)}` : ""),
    };
    return draw(box, {type: "line", data: {datasets}, plugins: [errorBars(dots)], options: {
        parsing: false, interaction: {mode: "nearest", axis: "x", intersect: false}, scales: timelineScales(series, commits, dots, range, small),
        plugins: {legend: {display: !small, position: "bottom", labels: {usePointStyle: true}, onClick: null}, tooltip: {enabled: !small, callbacks}},
    }});
}

// Each column is {name, changes}, with a change for each of the labels.
function barChart(box, labels, columns) {
    const datasets = columns.map((column, i) => ({label: column.name, data: column.changes.map(change => Number.isFinite(change) ? change : null),
                                                  backgroundColor: BAR_COLOURS[i % BAR_COLOURS.length], minBarLength: 1}));
    return draw(box, {type: "bar", data: {labels, datasets}, options: {
        indexAxis: "y", scales: {x: {ticks: {callback: signed}, suggestedMin: -0.01, suggestedMax: 0.01}, y: {grid: {display: false}, ticks: {autoSkip: false}}},
        plugins: {tooltip: {callbacks: {label: item => `${item.dataset.label}: ${signed(item.raw)}`}}},
    }});
}
