// A comparison: each row with its 95% interval drawn against zero and its threshold.

const WIDEST_RATIO = 4;

// Changes are placed by their logarithm, so that halving and doubling look equally large.
function distance(change) {
    return Math.log(Math.min(Math.max(1 + change, 1 / WIDEST_RATIO), WIDEST_RATIO));
}

function intervalPlot(row, reach) {
    const plot = element("div", {className: "plot", role: "img", ariaLabel: `${row.cells[3]} ${row.cells[4]}`});
    const mark = (className, from, to) => {
        const place = change => 50 + 48 * Math.max(-1, Math.min(1, distance(change) / reach));
        const node = element("span", {className});
        Object.assign(node.style, {left: place(from) + "%", width: place(to) - place(from) + "%"});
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
    const reach = rows.flatMap(row => [row.low, row.change, row.high]).filter(change => change !== null)
                      .reduce((most, change) => Math.max(most, Math.abs(distance(change))), 0.02);
    const lines = rows.map(row => {
        const [metric, base, changed, change, interval, verdict] = row.cells;
        const needed = row.runs_needed ? ` (${row.runs_needed} runs needed)` : "";
        return [row.benchmark, metric, base, changed, change, interval, intervalPlot(row, reach), verdict + needed, row.made];
    });
    const box = table(["benchmark", "metric", "base", "new", "change", "95% CI", "lower \u2190 0 \u2192 higher", "verdict", "runs made"], "llrrrrclr", lines);
    box.querySelectorAll("tbody tr").forEach((line, i) => { line.className = rows[i].verdict; });
    return box;
}

main.append(element("p", {className: "closing " + data.verdict}, data.closing), ...warnings());
for (const file of new Set(data.rows.map(row => row.file))) {
    const rows = data.rows.filter(row => row.file === file);
    const remarks = rows.filter(row => row.remark).map(row => element("p", {className: "remark"}, `${row.benchmark}, ${row.remark}`));
    main.append(element("h2", {}, `${file} (new)`), rowsTable(rows), ...remarks);
    for (const [stage, title] of [["run", "geometric mean"], ["compile", "geometric mean of compiling"]]) {
        const means = data.geomeans.filter(mean => mean.file === file && mean.stage === stage);
        if (means.length)
            main.append(table([title, "change", "benchmarks"], "lrr", means.map(mean => mean.cells)));
    }
}
main.append(element("p", {className: "faint"}, "The shaded band is the threshold: a smaller change does not count."));
