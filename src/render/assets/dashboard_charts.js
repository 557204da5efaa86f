// Draws the dashboard's charts with Chart.js. On a timeline, x is a commit's index, and a dot is one reading.

// These are Okabe and Ito's colours, which the colour-blind can tell apart.
const BAR_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
// A pointer that moves no further than this many pixels has clicked, and not dragged.
const CLICK_DISTANCE = 8;
// A timeline with more dots than this is drawn as a bare line.
const MOST_DOTS = 200;

const charts = []; // Those of the current view.

function destroyCharts() {
    charts.splice(0).forEach(chart => chart.destroy());
}

// Gives one of the colours that page.css defines.
function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue("--" + name);
}

function chartBox(label, height) {
    const box = element("div", {className: "chart"}, element("canvas", {role: "img", ariaLabel: label}));
    box.style.height = height + "px";
    return box;
}

function drawChart(box, settings) {
    Object.assign(Chart.defaults, {
        color: colour("faint"), borderColor: colour("rule"), animation: false, maintainAspectRatio: false,
    });
    const chart = new Chart(box.firstChild, settings);
    charts.push(chart);
    return chart;
}

// Gives a plugin that draws the 95% interval of each dot.
function errorBars(dots) {
    const beforeDatasetsDraw = ({ctx: context, scales: {x, y}}) => {
        context.save();
        context.strokeStyle = colour("accent") + "55"; // A third opaque.
        context.beginPath();
        for (const dot of dots.filter(each => each.margin > 0)) {
            context.moveTo(x.getPixelForValue(dot.x), y.getPixelForValue(dot.y - dot.margin));
            context.lineTo(x.getPixelForValue(dot.x), y.getPixelForValue(dot.y + dot.margin));
        }
        context.stroke();
        context.restore();
    };
    return {id: "errorBars", beforeDatasetsDraw};
}

// A drag across the chart calls onZoom with the first and last index. A click calls onPick with its x.
function followPointer(box, chart, onZoom, onPick) {
    const band = element("div", {className: "selection", hidden: true});
    let start = null;
    const endDrag = () => {
        start = null;
        band.hidden = true;
    };
    box.append(band);
    chart.canvas.onpointerdown = event => {
        start = event.offsetX;
        chart.canvas.setPointerCapture(event.pointerId);
    };
    chart.canvas.onpointermove = event => {
        band.hidden = start === null;
        band.style.left = Math.min(start, event.offsetX) + "px";
        band.style.width = Math.abs(event.offsetX - start) + "px";
    };
    chart.canvas.onpointercancel = endDrag;
    chart.canvas.onpointerup = event => {
        if (start === null)
            return;
        const [from, to] = [start, event.offsetX].map(x => chart.scales.x.getValueForPixel(x)).sort((a, b) => a - b);
        if (Math.abs(event.offsetX - start) > CLICK_DISTANCE)
            onZoom(Math.floor(from), Math.ceil(to));
        else
            onPick(from);
        endDrag();
    };
}

function timelineScales(series, commits, dots, [from, to], small) {
    const intervalEnds = dots.flatMap(dot => [dot.y - (dot.margin || 0), dot.y + (dot.margin || 0)]);
    const commitName = index => commits[index]?.tags[0] ?? commits[index]?.id.slice(0, 7);
    return {
        x: {
            type: "linear", min: from, max: to, display: !small, grid: {display: false},
            ticks: {precision: 0, includeBounds: false, maxRotation: 0, autoSkipPadding: 24, callback: commitName},
        },
        y: {
            suggestedMin: intervalEnds.reduce((a, b) => Math.min(a, b), Infinity),
            suggestedMax: intervalEnds.reduce((a, b) => Math.max(a, b), -Infinity),
            ticks: {maxTicksLimit: small ? 3 : 8, callback: value => formatFigure(value, series.unit, 6)},
        },
    };
}

// Gives the readings within the range, and one beyond each end so that the line runs to the edge.
function visibleDots(readings, [from, to]) {
    const isVisible = ({index}, i) => {
        if (index < from)
            return readings[i + 1]?.index > from;
        if (index > to)
            return readings[i - 1]?.index < to;
        return true;
    };
    return readings.filter(isVisible).map(({index, mean, margin}) => ({x: index, y: mean, margin}));
}

function timelineDatasets(dots, points, commits, range, baseline, small) {
    const visiblePoints = points.filter(point => point.index >= range[0] && point.index <= range[1]);
    const dotOf = point => dots.find(dot => dot.x === point.index);
    const triangles = {showLine: false, pointRadius: small ? 5 : 8, pointHoverRadius: 9, pointStyle: "triangle", order: -1};
    const crowded = dots.length > (small ? 1 : MOST_DOTS);
    const datasets = [{
        label: "mean", data: dots.filter(dot => commits[dot.x].mainline),
        borderColor: colour("accent"), backgroundColor: colour("accent"), borderWidth: 1.5, pointRadius: crowded ? 0 : 2,
    }, {
        label: "merged branch", data: dots.filter(dot => !commits[dot.x].mainline),
        showLine: false, backgroundColor: colour("faint"), pointRadius: 2,
    }, {
        label: "regressed", data: visiblePoints.filter(point => point.verdict === "regressed").map(dotOf),
        ...triangles, backgroundColor: colour("bad"),
    }, {
        label: "improved or changed", data: visiblePoints.filter(point => point.verdict !== "regressed").map(dotOf),
        ...triangles, rotation: 180, backgroundColor: colour("ink"),
    }];
    if (baseline)
        datasets.push({
            label: baseline.name, data: range.map(x => ({x, y: baseline.mean})),
            borderColor: colour("faint"), borderDash: [6, 4], borderWidth: 1.5, pointRadius: 0, pointStyle: "line",
        });
    return datasets.filter(dataset => dataset.data.length);
}

function timelineTooltips(series, commits) {
    return {
        title([item]) {
            if (!item)
                return "";
            const commit = commits[item.raw.x];
            return `${commit?.short} ${commit?.subject.slice(0, 60)}`;
        },
        label({raw: dot, dataset}) {
            const margin = dot.margin > 0 ? ` \u00b1 ${formatFigure(dot.margin, series.unit, 2)}` : "";
            return `${dataset.label}: ${formatFigure(dot.y, series.unit, 6)}${margin}`;
        },
    };
}

// RANGE is the first and last index to show. BASELINE, if any, is {name, mean}. A SMALL chart is a tile of the grid.
function timelineChart(box, series, {readings, points}, commits, range, {baseline, small} = {}) {
    const dots = visibleDots(readings, range);
    return drawChart(box, {
        type: "line",
        data: {datasets: timelineDatasets(dots, points, commits, range, baseline, small)},
        plugins: [errorBars(dots)],
        options: {
            parsing: false,
            interaction: {mode: "nearest", axis: "x", intersect: false},
            scales: timelineScales(series, commits, dots, range, small),
            plugins: {
                legend: {display: !small, position: "bottom", labels: {usePointStyle: true}, onClick: null},
                tooltip: {enabled: !small, callbacks: timelineTooltips(series, commits)},
            },
        },
    });
}

// Each column is {name, changes}, with a change for each of the labels.
function barChart(box, labels, columns) {
    const datasets = columns.map((column, i) => ({
        label: column.name,
        data: column.changes.map(change => Number.isFinite(change) ? change : null),
        backgroundColor: BAR_COLOURS[i % BAR_COLOURS.length],
        minBarLength: 1,
    }));
    return drawChart(box, {
        type: "bar",
        data: {labels, datasets},
        options: {
            indexAxis: "y",
            scales: {
                x: {ticks: {callback: formatChange}, suggestedMin: -0.01, suggestedMax: 0.01},
                y: {grid: {display: false}, ticks: {autoSkip: false}},
            },
            plugins: {tooltip: {callbacks: {label: item => `${item.dataset.label}: ${formatChange(item.raw)}`}}},
        },
    });
}
