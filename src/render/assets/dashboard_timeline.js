// The timeline: one series over the commits. The grid shares its ranges and its zooming.

// A pointer that moves no further than this many pixels has clicked, and not dragged.
const CLICK_DISTANCE = 8;

// Gives the first and last index that the state asks for. By default they are those of the measured commits FIRST and
// LAST, and of the tagged or broken commits around them, as long as these leave a third of the axis to the readings.
function rangeOf(state, commits, first, last) {
    const reach = Math.max(last - first, 1);
    const nearby = commits.slice(Math.max(first - reach, 0), last + reach + 1);
    const marked = nearby.filter(commit => commit.tags.length || commit.broken).map(commit => commit.index);
    const from = state.from ? findCommit(commits, state.from).index : Math.min(first, marked[0] ?? first);
    const to = state.to ? findCommit(commits, state.to).index : Math.max(last, marked.at(-1) ?? last);
    return [Math.min(from, to), Math.max(from, to)];
}

// FIRST and LAST may be fractions, and may lie beyond the ends of the list.
function zoomTo(commits, first, last) {
    const within = (index, lowest, highest) => Math.max(Math.min(Math.round(index), highest), lowest);
    const from = within(first, 0, commits.length - 2);
    const to = Math.min(within(last, from + 1, Infinity), commits.length - 1);
    adjust({from: commits[from].short, to: commits[to].short});
}

function zoomButtons(commits, [from, to]) {
    const button = (id, text, first, last) => [id, text, () => zoomTo(commits, first, last)];
    const width = Math.max(to - from, 2);
    const stepBack = Math.min(Math.ceil(width / 2), from);
    const stepOn = Math.min(Math.ceil(width / 2), commits.length - 1 - to);
    return buttons("zoom", [
        button("in", "Zoom in", from + width / 2, to),
        button("out", "Zoom out", from - width, to + width / 2),
        button("earlier", "Earlier", from - stepBack, to - stepBack),
        button("later", "Later", from + stepOn, to + stepOn),
        button("whole", "All", 0, Infinity),
    ]);
}

// Follows the left button within the plot, and nothing else. A drag calls onZoom with its first and last index. A
// click calls onPick with the index of the nearest dot, which is the one that the tooltip describes.
function followPointer(box, chart, onZoom, onPick) {
    const band = element("div", {className: "selection", hidden: true});
    const {canvas} = chart;
    let start = null;
    const isInPlot = ({offsetX: x, offsetY: y}) => {
        const {left, right, top, bottom} = chart.chartArea;
        return x >= left && x <= right && y >= top && y <= bottom;
    };
    const endDrag = () => {
        start = null;
        band.hidden = true;
    };
    box.append(band);
    canvas.onpointerdown = event => {
        if (event.button !== 0 || !event.isPrimary || hasShortcutModifier(event) || !isInPlot(event))
            return;
        start = {x: event.offsetX, y: event.offsetY};
        canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
        canvas.style.cursor = isInPlot(event) ? "crosshair" : "";
        if (!start)
            return;
        band.hidden = false;
        band.style.left = Math.min(start.x, event.offsetX) + "px";
        band.style.width = Math.abs(event.offsetX - start.x) + "px";
    };
    canvas.onpointercancel = endDrag;
    canvas.onpointerup = event => {
        const pressed = start;
        endDrag();
        if (!pressed)
            return;
        const ends = [pressed.x, event.offsetX].map(x => chart.scales.x.getValueForPixel(x));
        if (Math.abs(event.offsetX - pressed.x) > CLICK_DISTANCE)
            onZoom(Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends)));
        else if (Math.abs(event.offsetY - pressed.y) <= CLICK_DISTANCE)
            nearestDots(chart, pressed.x).slice(0, 1).forEach(dot => onPick(dot.commitIndex));
    };
}

// Gives a {name, label, mean} for each tag, newest first. A tag with no reading has that of its nearest ancestor.
function baselinesOf(commits, readings) {
    const means = meansOf(readings);
    const baselines = commits.filter(commit => commit.tags.length).reverse().flatMap(tagged => {
        const {commit, mean} = readingAtOrBefore(commits, tagged, means);
        const remark = commit === tagged ? "" : ` (as at ${commit?.short})`;
        return tagged.tags.map(name => ({name, mean, label: name + remark}));
    });
    return baselines.filter(baseline => baseline.mean !== undefined);
}

function timelineCaption(series, readings, commits, baseline) {
    const latest = readings.findLast(reading => commits[reading.index].mainline);
    let now = "Measured only on merged branches";
    if (latest) {
        const commit = commits[latest.index];
        const when = commit === newestMeasured(commits) ? "Now" : `Last measured at ${commit.short}:`;
        now = `${when} ${formatFigure(latest.mean, series.unit)}`;
    }
    if (latest && baseline)
        now += `, ${changeText(baseline.mean, latest.mean)} on ${baseline.label}`;
    const unsignedThreshold = formatChange(series.threshold).slice(1);
    const help = data.folder ? "Drag to zoom; click for the commit." : "Drag to zoom.";
    const key = `Bars are 95% intervals; a step of ${unsignedThreshold} stands out from the noise.`;
    return faintNote(`${now}. ${key} ${help}`);
}

function whatLasts(point) {
    if (point.recovery)
        return "";
    if (point.lasting === 0)
        return "none";
    return lastingText(point) === stepText(point) ? "all" : lastingText(point);
}

function pointsTable(series, points, commits) {
    const columns = [["commit", "l"], ["verdict", "l"], ["change", "r"], ["before", "r titled"], ["after", "r titled"],
                     ["lasting", "r titled"], ["subject", "l wide"], ["date", "l faint"]];
    return limitedTable(columns, [...points].reverse(), point => {
        const commit = commits[point.index];
        const verdict = pointVerdict(point);
        return [
            inline(commitLink(commit), orBefore(point.gap)),
            toned(verdict),
            toned(verdict, stepText(point)),
            formatFigure(point.before, series.unit),
            formatFigure(point.after, series.unit),
            whatLasts(point),
            tagsAndSubject(commit),
            commit.date,
        ];
    });
}

async function timelineView(state, view) {
    const series = state.series ? allSeries.find(each => each.title === state.series) : allSeries[0];
    view.subject = series?.title;
    view.controls.push(menu("Series", "series", allSeries.map(each => each.title), series?.title));
    if (!series)
        throw new Error(`There is no series "${state.series}" here.`);
    const [commits, loaded] = await Promise.all([loadCommits(), loadSeries(series)]);
    const {readings, points} = loaded;
    const range = rangeOf(state, commits, readings[0].index, readings.at(-1).index);
    const baselines = baselinesOf(commits, readings);
    const baseline = baselines.find(each => each.name === state.baseline);
    const choices = [["", "none"], ...baselines.map(each => [each.name, each.label])];
    view.controls.push(menu("Baseline", "baseline", choices, baseline?.name ?? ""), zoomButtons(commits, range));

    const tagStrip = element("div", {className: "tags"});
    const box = chartBox(`${series.title} over ${readings.length} commits`);
    view.content.append(
        heading(series.title), tagStrip, box, timelineCaption(series, readings, commits, baseline),
        heading("Change points"), ...pointsTable(series, points, commits));
    const openCommit = index => {
        if (data.folder)
            navigate(commitState(commits[index]));
    };
    view.whenShown = () => {
        const chart = timelineChart(box, series, loaded, commits, range, {baseline, tagStrip});
        followPointer(box, chart, (first, last) => zoomTo(commits, first, last), openCommit);
    };
}
