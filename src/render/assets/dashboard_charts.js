// Draws the dashboard's timelines with Chart.js. There, x is a commit's index, and a dot is one reading.

// A timeline with more dots than this is drawn as a bare line.
const MOST_DOTS = 200;
// More lines of tags than this are drawn fainter, so that they do not hide the figures.
const MOST_BOLD_TAGS = 20;
// These are in pixels.
const TICK_SPACING = 150;
const TAG_LANE_HEIGHT = 19;
const TAG_SPACING = 6;
const SCROLL_BAR_WIDTH = 12; // The strip of tags keeps room for one, and the plot must end before it.
// An axis that spans no more than this many seconds shows the time of day too.
const SHORT_SPAN = 7 * 24 * 3600;

const charts = []; // Those of the current view.

function destroyCharts() {
    charts.splice(0).forEach(chart => chart.destroy());
}

// Gives one of the colours that page.css defines.
function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue("--" + name);
}

function chartBox(label) {
    return element("div", {className: "chart"}, element("canvas", {role: "img", ariaLabel: label}));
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
        for (const dot of dots.filter(each => each.margin > 0 && each.x >= x.min && each.x <= x.max)) {
            context.moveTo(x.getPixelForValue(dot.x), y.getPixelForValue(dot.y - dot.margin));
            context.lineTo(x.getPixelForValue(dot.x), y.getPixelForValue(dot.y + dot.margin));
        }
        context.stroke();
        context.restore();
    };
    return {id: "errorBars", beforeDatasetsDraw};
}

function taggedIn(commits, [from, to]) {
    return commits.slice(from, to + 1).filter(commit => commit.tags.length);
}

// Gives a plugin that draws a dashed line at each of the TAGGED commits.
function tagLines(tagged) {
    const beforeDatasetsDraw = ({ctx: context, scales: {x}, chartArea}) => {
        context.save();
        context.strokeStyle = tagged.length > MOST_BOLD_TAGS ? colour("rule") : colour("faint") + "88"; // Half opaque.
        context.setLineDash([3, 3]);
        context.beginPath();
        for (const commit of tagged) {
            const left = Math.floor(x.getPixelForValue(commit.index)) + 0.5;
            context.moveTo(left, 0);
            context.lineTo(left, chartArea.bottom);
        }
        context.stroke();
        context.restore();
    };
    return {id: "tagLines", beforeDatasetsDraw};
}

// Gives a plugin that names every tag in STRIP, which lies above the chart. Each name is a flag on a stem, in the
// lowest lane that has room for it, so that none hides another. Flags fly to the right, and are placed from the right,
// so that a stem passes beside the flags of its neighbours.
function tagFlags(strip, tagged) {
    const flags = tagged.flatMap(commit => commit.tags.map(tag =>
        ({commit, name: commitLink(commit, tag, "flag"), stem: element("span", {className: "stem"})})));
    const lanesBox = element("div", {}, ...flags.map(flag => flag.stem), ...flags.map(flag => flag.name));
    strip.replaceChildren(lanesBox);
    const afterLayout = chart => {
        const widths = flags.map(flag => flag.name.offsetWidth);
        const stripWidth = strip.clientWidth;
        const laneStarts = [];
        for (const [i, {commit, name, stem}] of [...flags.entries()].reverse()) {
            const x = Math.floor(chart.scales.x.getPixelForValue(commit.index));
            const left = Math.max(Math.min(x, stripWidth - widths[i] - 1), 0);
            const freeLane = laneStarts.findIndex(start => left + widths[i] + TAG_SPACING <= start);
            const lane = freeLane < 0 ? laneStarts.length : freeLane;
            laneStarts[lane] = left;
            Object.assign(name.style, {left: left + "px", bottom: lane * TAG_LANE_HEIGHT + "px"});
            Object.assign(stem.style, {left: x + "px", height: lane * TAG_LANE_HEIGHT + "px"});
        }
        lanesBox.style.height = laneStarts.length * TAG_LANE_HEIGHT + "px";
    };
    return {id: "tagFlags", afterLayout};
}

// The ticks are on the main line, since the dates of a merged branch would run backwards.
function timeAxis(commits, [from, to], small) {
    const visible = commits.slice(from, to + 1);
    const onMainline = visible.filter(commit => commit.mainline);
    const candidates = onMainline.length ? onMainline : visible;
    const withClock = !small && Math.abs(candidates.at(-1).time - candidates[0].time) <= SHORT_SPAN;
    const afterBuildTicks = axis => {
        const spacing = withClock ? 1.5 * TICK_SPACING : TICK_SPACING;
        const gaps = small ? 1 : Math.max(Math.floor(axis.maxWidth / spacing), 1);
        const chosen = evenlySpaced(candidates, gaps + 1);
        axis.ticks = [...new Set(chosen)].map(commit => ({value: commit.index}));
    };
    const label = index => {
        const date = formatDate(commits[index].time, {withClock});
        return small ? date : [date, commits[index].id.slice(0, 7)];
    };
    // The margin keeps the dots at the ends within the plot, where they can be clicked.
    const margin = small && to > from ? 0 : Math.max(to - from, 1) / 60;
    return {
        type: "linear", min: from - margin, max: to + margin, afterBuildTicks,
        grid: {drawOnChartArea: false},
        ticks: {align: "inner", maxRotation: 0, autoSkip: !small, callback: label},
    };
}

// Gives the ends of the axis of figures. Left to itself, Chart.js would give a flat line of nanoseconds an axis of
// whole seconds.
function figureRange(series, dots) {
    const lowest = dots.reduce((least, dot) => Math.min(least, dot.y - (dot.margin || 0)), Infinity);
    const highest = dots.reduce((most, dot) => Math.max(most, dot.y + (dot.margin || 0)), -Infinity);
    const leastSpan = Math.abs(highest) * Math.min(2 * series.threshold, 0.1);
    const span = highest - lowest;
    const margin = Math.max(span / 50, (leastSpan - span) / 2);
    const floor = lowest >= 0 ? 0 : -Infinity;
    return {suggestedMin: Math.max(lowest - margin, floor), suggestedMax: highest + margin || 1};
}

function timelineScales(series, commits, dots, range, small) {
    return {
        x: timeAxis(commits, range, small),
        y: {
            ...(dots.length ? figureRange(series, dots) : {display: false}),
            ticks: {maxTicksLimit: small ? 5 : 9, callback: value => formatFigure(value, series.unit, 6)},
        },
        // A broken commit has no figure, so its mark has a hidden axis of its own.
        marks: {axis: "y", type: "linear", display: false, min: 0, max: 1},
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

function timelineDatasets(series, dots, points, commits, [from, to], {baseline, small}) {
    const dotsOf = verdict => points
        .filter(point => point.index >= from && point.index <= to && pointVerdict(point) === verdict)
        .map(point => dots.find(dot => dot.x === point.index));
    // A triangle points the way that its verdict moves the figure.
    const triangles = (verdict, tone) => ({
        showLine: false, pointRadius: small ? 5 : 8, pointHoverRadius: 9, pointStyle: "triangle", order: -1,
        rotation: verdict === series.verdictOfRise ? 0 : 180, backgroundColor: colour(tone),
    });
    const mainlineDots = dots.filter(dot => commits[dot.x].mainline);
    const crowded = mainlineDots.length > (small ? 1 : MOST_DOTS);
    const broken = small ? [] : commits.slice(from, to + 1).filter(commit => commit.broken);
    const datasets = [{
        label: "mean", data: mainlineDots,
        borderColor: colour("accent"), backgroundColor: colour("accent"), borderWidth: 1.5,
        pointRadius: crowded ? 0 : 2,
    }, {
        label: "merged branch", data: dots.filter(dot => !commits[dot.x].mainline),
        showLine: false, backgroundColor: colour("faint"), pointRadius: 2,
    }, {
        label: "regressed", data: dotsOf("regressed"), ...triangles("regressed", "bad"),
    }, {
        label: "improved", data: dotsOf("improved"), ...triangles("improved", "ink"),
    }, {
        label: "recovered", data: dotsOf("recovered"), ...triangles("improved", "paper"), borderColor: colour("ink"),
    }, {
        label: "changed", data: dotsOf("changed"), ...triangles("changed", "ink"), pointStyle: "rectRot",
    }, {
        label: "broken", data: broken.map(commit => ({x: commit.index, y: 0.025})), yAxisID: "marks",
        showLine: false, pointStyle: "crossRot", pointRadius: 5, pointHoverRadius: 7, borderWidth: 2,
        hoverBorderWidth: 2, borderColor: colour("bad"),
    }];
    if (baseline)
        datasets.push({
            label: baseline.label, data: [from, to].map(x => ({x, y: baseline.mean})), isBaseline: true,
            borderColor: colour("faint"), borderDash: [6, 4], borderWidth: 1.5, pointRadius: 0, pointStyle: "line",
        });
    return datasets.filter(dataset => dataset.data.length);
}

// Gives the marks of the commit that lies nearest to the pixel X, within the plot.
function nearestDots(chart, x) {
    const axis = chart.scales.x;
    const target = axis.getValueForPixel(x);
    let nearest = [];
    let leastDistance = Infinity;
    chart.data.datasets.forEach((dataset, datasetIndex) => dataset.data.forEach((dot, index) => {
        const distance = Math.abs(dot.x - target);
        if (dataset.isBaseline || dot.x < axis.min || dot.x > axis.max || distance > leastDistance)
            return;
        if (dot.x !== nearest[0]?.commitIndex)
            nearest = [];
        leastDistance = distance;
        const mark = chart.getDatasetMeta(datasetIndex).data[index];
        nearest.push({element: mark, datasetIndex, index, commitIndex: dot.x});
    }));
    return nearest;
}

Chart.Interaction.modes.nearestCommit = (chart, event) => nearestDots(chart, event.x);

function timelineTooltips(series, commits) {
    return {
        title([item]) {
            if (!item)
                return "";
            const {short, date, tags, subject} = commits[item.raw.x];
            const room = Math.floor(item.chart.width / 9); // In letters.
            const cutShort = line => line.length > room ? line.slice(0, room - 1) + "\u2026" : line;
            return [[short, date, ...tags].join("  "), subject].map(cutShort);
        },
        label({raw: dot, dataset}) {
            if (dataset.yAxisID === "marks")
                return dataset.label;
            const margin = dot.margin > 0 ? ` \u00b1 ${formatFigure(dot.margin, series.unit, 2)}` : "";
            return `${dataset.label}: ${formatFigure(dot.y, series.unit, 6)}${margin}`;
        },
    };
}

// RANGE is the first and last index to show. BASELINE, if any, is {label, mean}. The tags are named in TAGSTRIP, if
// there is one. A SMALL chart is a tile of the grid.
function timelineChart(box, series, {readings, points}, commits, range, {baseline, tagStrip, small}) {
    const dots = visibleDots(readings, range);
    const tagged = taggedIn(commits, range);
    const plugins = [tagLines(tagged), errorBars(dots)];
    if (tagStrip)
        plugins.push(tagFlags(tagStrip, tagged));
    return drawChart(box, {
        type: "line",
        data: {datasets: timelineDatasets(series, dots, points, commits, range, {baseline, small})},
        plugins,
        options: {
            parsing: false,
            layout: {padding: {right: tagStrip ? SCROLL_BAR_WIDTH : 0}},
            interaction: {mode: "nearestCommit"},
            scales: timelineScales(series, commits, dots, range, small),
            plugins: {
                legend: {
                    display: !small, position: "bottom", labels: {usePointStyle: true, boxHeight: 7}, onClick: null,
                },
                tooltip: {enabled: !small, displayColors: false, callbacks: timelineTooltips(series, commits)},
            },
        },
    });
}
