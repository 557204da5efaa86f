// The page of a comparison. Each row's 95% interval is drawn against zero and its threshold.

// A change by more than this factor is drawn at the edge of its plot.
const WIDEST_RATIO = 4;
// The plots span at least this distance on each side of zero.
const LEAST_REACH = 0.02;

// Changes are placed by their logarithm, so that halving and doubling look equally large.
function distance(change) {
    return Math.log(Math.min(Math.max(1 + change, 1 / WIDEST_RATIO), WIDEST_RATIO));
}

// REACH is the distance that the edge of the plot stands for. LABEL describes the plot for a screen reader.
function intervalPlot(row, reach, label) {
    const plot = element("div", {className: "plot", role: "img", ariaLabel: label});
    const percentFromLeft = change => 50 + 48 * Math.max(-1, Math.min(1, distance(change) / reach));
    const mark = (className, from, to) => {
        const node = element("span", {className});
        node.style.left = percentFromLeft(from) + "%";
        node.style.width = percentFromLeft(to) - percentFromLeft(from) + "%";
        plot.append(node);
    };
    if (row.change === null)
        return plot;
    mark("band", -row.threshold, row.threshold);
    mark("zero", 0, 0);
    if (row.low !== null && row.high !== null)
        mark("interval", row.low, row.high);
    mark("point", row.change, row.change);
    return plot;
}

function rowsTable(rows) {
    const changes = rows.flatMap(row => [row.low, row.change, row.high]).filter(change => change !== null);
    const reach = changes.reduce((most, change) => Math.max(most, Math.abs(distance(change))), LEAST_REACH);
    const lines = rows.map(row => {
        const [metric, baseFigure, newFigure, change, interval, verdict] = row.cells;
        const needed = row.runs_needed ? ` (${row.runs_needed} runs needed)` : "";
        const plot = intervalPlot(row, reach, `${change} ${interval}`);
        return [row.benchmark, metric, baseFigure, newFigure, change, interval, plot, verdict + needed, row.made];
    });
    const titles = ["benchmark", "metric", "base", "new", "change", "95% CI", "lower \u2190 0 \u2192 higher", "verdict", "runs made"];
    const box = table(titles, "llrrrrclr", lines);
    box.querySelectorAll("tbody tr").forEach((line, i) => { line.className = rows[i].verdict; });
    return box;
}

main.append(element("p", {className: "closing " + data.verdict}, data.closing), ...warnings());
for (const file of new Set(data.rows.map(row => row.file))) {
    const rows = data.rows.filter(row => row.file === file);
    const remarks = rows.filter(row => row.remark)
                        .map(row => element("p", {className: "remark"}, `${row.benchmark}, ${row.remark}`));
    main.append(element("h2", {}, `${file} (new)`), rowsTable(rows), ...remarks);
    for (const heap of data.heaps.filter(heap => heap.file === file && heap.classes.length))
        main.append(byteChanges(`live heap of ${heap.benchmark}`, heap.classes));
    for (const [stage, title] of [["run", "geometric mean"], ["compile", "geometric mean of compiling"]]) {
        const means = data.geomeans.filter(mean => mean.file === file && mean.stage === stage);
        if (means.length)
            main.append(table([title, "change", "benchmarks"], "lrr", means.map(mean => mean.cells)));
    }
}
main.append(element("p", {className: "faint"}, "The shaded band is the threshold: a smaller change does not count."));
