// The dashboard's views. Each takes the state, which is the parameters in the URL's fragment, and the element to draw
// in. A control never redraws anything itself: it changes the URL, and the view is then drawn again.

const MOST_ROWS = 500;
const metrics = [...new Set(allSeries.map(series => series.metric))];

// ---- Pieces that several views use

function href(state) {
    return "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
}

function goTo(state) {
    location.hash = href(state);
}

function link(text, state, properties = {}) {
    return element("a", {href: href(state), ...properties}, text);
}

// A single-file chart has no view of a commit to link to.
function commitLink(commit) {
    if (!data.folder)
        return commit.short;
    return link(commit.short, {view: "changes", commit: commit.short}, {className: "id"});
}

function seriesLink(series) {
    return link(series.title, {view: "timeline", series: series.title});
}

function heading(...children) {
    return element("h2", {}, ...children);
}

function faintNote(...children) {
    return element("p", {className: "faint"}, ...children);
}

// Gives TEXT in the colour of VERDICT.
function toned(verdict, text = verdict) {
    return element("span", {className: "toned " + verdict}, text);
}

function tagsAndSubject(commit) {
    return [...commit.tags.map(tag => element("span", {className: "tag"}, tag)), commit.subject];
}

function subjectCell(commit) {
    return element("span", {className: "subject", title: commit.subject}, ...tagsAndSubject(commit));
}

// Gives a labelled menu that sets one KEY of the state. Each choice is a text, or [value, text].
function menu(label, state, key, choices, chosen) {
    const options = choices.map(choice => {
        const [value, text] = Array.isArray(choice) ? choice : [choice, choice];
        return element("option", {value, selected: value === chosen}, text);
    });
    const onchange = event => goTo({...state, [key]: event.target.value});
    return element("label", {}, label + " ", element("select", {id: key, onchange}, ...options));
}

// Gives a labelled text box that sets one KEY of the state.
function field(label, state, key, value) {
    const onchange = event => goTo({...state, [key]: event.target.value.trim()});
    return element("label", {}, label + " ", element("input", {id: key, value, onchange, size: 24}));
}

function controls(...children) {
    return element("div", {className: "controls"}, ...children);
}

// Gives a list of elements: a table of the first ITEMS, and a note if there are more or none.
function limitedTable(titles, alignment, items, cellsOf) {
    if (!items.length)
        return [faintNote("None.")];
    const shown = table(titles, alignment, items.slice(0, MOST_ROWS).map(cellsOf));
    if (items.length <= MOST_ROWS)
        return [shown];
    return [shown, faintNote(`The first ${MOST_ROWS} of ${items.length}; search for the rest.`)];
}

function commitsTable(commits) {
    return limitedTable(["commit", "verdict", "series", "subject", "author", "date"], "llllll", commits, commit => {
        const counts = [];
        if (commit.regressed)
            counts.push(`${commit.regressed} worse`);
        if (commit.improved)
            counts.push(`${commit.improved} better`);
        return [commitLink(commit), toned(commit.verdict), counts.join(", "), subjectCell(commit), commit.author, commit.date];
    });
}

// GAP is the number of commits just before a change that have no reading, and so may be its real cause.
function orBefore(gap) {
    if (!gap)
        return "";
    return ` or the ${gap > 1 ? gap : "one"} before`;
}

function pointCommitCell(commit, point) {
    return element("span", {}, commitLink(commit), orBefore(point.gap));
}

// Gives the cells "change", "before", "after" and "verdict" of a change point.
function pointCells(series, point) {
    return [
        toned(point.verdict, formatChange(changeOf(point.before, point.after))),
        formatFigure(point.before, series.unit),
        formatFigure(point.after, series.unit),
        toned(point.verdict),
    ];
}

// ---- Overview: the open change points, and the newest commits

async function overviewView(state, container) {
    const titles = ["series", "change", "before", "after", "verdict", "since", "subject"];
    const openPoints = limitedTable(titles, "lrrrlll", data.open, point => {
        const series = allSeries[point.series];
        const commit = commitOf(point.commit);
        return [seriesLink(series), ...pointCells(series, point), pointCommitCell(commit, point), subjectCell(commit)];
    });
    openPoints[0].classList.add("tall");
    let caption = "Where a series took a new level, and has not come back.";
    if (data.openCount > data.open.length)
        caption += ` These are the newest ${data.open.length} of ${data.openCount}.`;
    container.append(
        faintNote(`${allSeries.length} series over ${data.measured} measured commits.`),
        heading("Open change points"), faintNote(caption), ...openPoints,
        heading("Recent commits"), ...commitsTable(data.recent.map(commitOf)));
}

// ---- Changes: one commit against its ancestors

function commitHeader(commit, commits, parent) {
    const newer = commits.find(other => other.measured && other.index > commit.index);
    const links = controls();
    if (parent)
        links.append(link("\u2190 older", {view: "changes", commit: parent.short}, {rel: "prev"}));
    if (newer)
        links.append(link("newer \u2192", {view: "changes", commit: newer.short}, {rel: "next"}));
    if (data.forge)
        links.append(element("a", {href: data.forge + commit.id, rel: "noreferrer"}, "on the forge"));
    const byline = faintNote(`${commit.short}, by ${commit.author} on ${commit.date}: `, toned(commit.verdict));
    if (commit.broken)
        byline.append(`, as ${commit.broken}`);
    return [heading(...tagsAndSubject(commit)), byline, links];
}

// Describes the figure that READING is compared with. PREVIOUS is what latestReading gave for the PARENT.
function previousFigure(reading, previous, parent) {
    const unit = reading.series.unit;
    if (previous.commit) {
        const where = previous.commit === parent ? "" : ` at ${previous.commit.short}`;
        return formatFigure(previous.mean, unit) + where;
    }
    // The site has no data of an ancestor outside its range, but the change from it gives its figure.
    const before = reading.mean / (1 + reading.change);
    return before >= 0 ? `${formatFigure(Number(before.toPrecision(6)), unit)} before this range` : "";
}

function changeRemark(reading, verdict, gap) {
    if (Number.isNaN(reading.change))
        return "first shown";
    if (reading.counts)
        return gap ? `${verdict}, by this${orBefore(gap)}` : verdict;
    return Math.abs(reading.change) > reading.series.threshold ? "stray, at no new level" : "";
}

// The changes that count come first, largest first. The others keep the order of their series.
function byImportance(a, b) {
    if (a.counts !== b.counts)
        return a.counts ? -1 : 1;
    const bySize = a.counts ? Math.abs(b.change) - Math.abs(a.change) : 0;
    return bySize || a.series.id - b.series.id;
}

function foldedText(title, text) {
    return element("details", {}, element("summary", {}, title), element("pre", {}, text));
}

async function changesView(state, container) {
    const commits = await loadCommits();
    const commit = findCommit(commits, state.commit);
    const parent = measuredAncestor(commits, commit, 1);
    const tenth = measuredAncestor(commits, commit, 10);
    const [own, atParent, atTenth] = await Promise.all([commit, parent, tenth].map(loadCommit));
    const readings = [...own.readings.values()].sort(byImportance);
    const rows = await Promise.all(readings.slice(0, MOST_ROWS).map(async reading => {
        const {series, mean, change, counts} = reading;
        const [previous, trendStart] = await Promise.all([
            latestReading(commits, parent, atParent.readings, series),
            latestReading(commits, tenth, atTenth.readings, series),
        ]);
        const verdict = counts ? verdictOf(series, change) : "unchanged";
        const gap = counts ? countCommitsBetween(commits, previous.commit, commit) : 0;
        return [
            seriesLink(series),
            toned(verdict, formatChange(change)),
            previousFigure(reading, previous, parent),
            formatFigure(mean, series.unit),
            toned(verdict, changeRemark(reading, verdict, gap)),
            formatChange(changeOf(trendStart.mean, mean)),
        ];
    }));

    container.append(...commitHeader(commit, commits, parent));
    if (own.body)
        container.append(foldedText("Message", own.body));
    if (own.log)
        container.append(foldedText("Log of the build and the runs", own.log));
    const titles = ["series", "change", parent?.short ?? "parent", "this commit", "verdict", "trend"];
    const footnote = faintNote("The change is from the nearest ancestor that has the series");
    if (tenth)
        footnote.append("; the trend is from ", commitLink(tenth),
                        ", ten measured commits back, or the nearest before it that has the series");
    footnote.append(".");
    container.append(...limitedTable(titles, "lrrrlr", readings, (_, i) => rows[i]), footnote);
}

// ---- Timeline: one series over the commits

// Gives the first and last index that the state asks for. FIRST and LAST are the defaults.
function rangeOf(state, commits, first, last) {
    const from = state.from ? findCommit(commits, state.from).index : first;
    const to = state.to ? findCommit(commits, state.to).index : last;
    return [from, to];
}

// FIRST and LAST may be fractions, and may lie beyond the ends of the list.
function zoomTo(state, commits, first, last) {
    const nameAt = index => commits[Math.max(0, Math.min(commits.length - 1, Math.round(index)))].short;
    goTo({...state, from: nameAt(first), to: nameAt(Math.max(last, first + 1))});
}

function zoomButtons(state, commits, [from, to]) {
    const button = (id, text, first, last) =>
        element("button", {id, onclick: () => zoomTo(state, commits, first, last)}, text);
    const width = Math.max(to - from, 2);
    const stepBack = Math.min(Math.ceil(width / 2), from);
    const stepOn = Math.min(Math.ceil(width / 2), commits.length - 1 - to);
    return [
        button("in", "Zoom in", from + width / 2, to),
        button("out", "Zoom out", from - width, to + width / 2),
        button("earlier", "Earlier", from - stepBack, to - stepBack),
        button("later", "Later", from + stepOn, to + stepOn),
        button("whole", "All", 0, Infinity),
    ];
}

function timelineCaption(series, readings, commits, baseline) {
    const latest = readings.findLast(reading => commits[reading.index].mainline);
    let now = "Measured only on merged branches";
    if (latest)
        now = `Now ${formatFigure(latest.mean, series.unit)}`;
    if (latest && baseline)
        now += `, ${formatChange(changeOf(baseline.mean, latest.mean))} on ${baseline.name}`;
    const unsignedThreshold = formatChange(series.threshold).slice(1);
    return faintNote(`${now}. Bars are 95% intervals; a step of ${unsignedThreshold} stands out from the noise. Drag to zoom.`);
}

function pointsTable(series, points, commits) {
    const titles = ["commit", "change", "before", "after", "verdict", "subject"];
    return limitedTable(titles, "lrrrll", [...points].reverse(), point => {
        const commit = commits[point.index];
        return [pointCommitCell(commit, point), ...pointCells(series, point), subjectCell(commit)];
    });
}

async function timelineView(state, container) {
    const series = state.series ? allSeries.find(each => each.title === state.series) : allSeries[0];
    if (!series)
        throw new Error(`There is no series "${state.series}" here.`);
    const [commits, loaded] = await Promise.all([loadCommits(), loadSeries(series)]);
    const {readings, points} = loaded;
    const range = rangeOf(state, commits, readings[0].index, readings.at(-1).index);
    const releases = readings.flatMap(({index, mean}) => commits[index].tags.map(name => ({name, mean}))).reverse();
    const baseline = releases.find(release => release.name === state.baseline);
    const box = chartBox(`${series.title} over ${readings.length} commits`, 400);
    container.append(
        controls(
            menu("Series", state, "series", allSeries.map(each => each.title), series.title),
            menu("Baseline", state, "baseline", [["", "none"], ...releases.map(release => release.name)], state.baseline),
            ...zoomButtons(state, commits, range)),
        box, timelineCaption(series, readings, commits, baseline),
        heading("Change points"), ...pointsTable(series, points, commits));

    const openNearestCommit = x => {
        const nearest = readings.reduce((a, b) => Math.abs(b.index - x) < Math.abs(a.index - x) ? b : a);
        if (data.folder)
            goTo({view: "changes", commit: commits[nearest.index].short});
    };
    const chart = timelineChart(box, series, loaded, commits, range, {baseline});
    followPointer(box, chart, (first, last) => zoomTo(state, commits, first, last), openNearestCommit);
}

// ---- Grid: one metric of every benchmark

async function gridView(state, container) {
    const commits = await loadCommits();
    const metric = state.metric ?? metrics[0];
    const firstMeasured = Math.max(commits.findIndex(commit => commit.measured), 0);
    const range = rangeOf(state, commits, firstMeasured, commits.length - 1);
    const grid = element("div", {className: "grid"});
    container.append(controls(menu("Metric", state, "metric", metrics, metric), ...zoomButtons(state, commits, range)), grid);

    // A chart is loaded only when it scrolls into sight.
    const seriesOfBox = new Map();
    const drawTile = async box => {
        observer.unobserve(box);
        const loaded = await loadSeries(seriesOfBox.get(box));
        if (box.isConnected)
            timelineChart(box, seriesOfBox.get(box), loaded, commits, range, {small: true});
    };
    const observer = new IntersectionObserver(entries =>
        entries.filter(entry => entry.isIntersecting).forEach(entry => drawTile(entry.target)));
    for (const series of allSeries.filter(each => each.metric === metric)) {
        const box = chartBox(series.title, 130);
        seriesOfBox.set(box, series);
        grid.append(element("div", {}, seriesLink(series), box));
        observer.observe(box);
    }
}

// ---- Comparison: a table with a row for each benchmark, and a column for each commit, variant or environment

// Splits a test named BENCHMARK-VARIANT after the shortest other test that it extends, or else at its last dash. A
// test that has no dash, or that has variants of its own, is the variant "default".
function splitVariant(test, tests) {
    const dashes = [...test.matchAll(/-/g)].map(match => match.index);
    const hasVariants = [...tests].some(other => other.startsWith(test + "-"));
    let cut = dashes.find(index => tests.has(test.slice(0, index)));
    if (!hasVariants)
        cut ??= dashes.at(-1);
    return cut ? [test.slice(0, cut), test.slice(cut + 1)] : [test, "default"];
}

// Gives the {row, column} in which a reading of SERIES at the commit COMMITNAME belongs.
function cellOf(by, series, commitName, tests) {
    const {test, metric, way, env, title} = series;
    // The title ends with the way and the environment in brackets, if the site has several.
    const setting = title.slice(`${test} ${metric}`.length);
    if (by === "commits")
        return {row: test + setting, column: commitName};
    if (by === "variants") {
        const [benchmark, variant] = splitVariant(test, tests);
        return {row: benchmark + setting, column: variant};
    }
    return {row: test, column: way === "normal" ? env : `${env}, ${way}`};
}

// Gives a {row, column, mean, unit} for each reading of METRIC at the named commits.
async function loadCells(by, metric, commits, commitNames) {
    const tests = new Set(allSeries.map(series => series.test));
    const cells = [];
    for (const name of commitNames) {
        const {readings} = await loadCommit(findCommit(commits, name));
        for (const {series, mean} of readings.values())
            if (series.metric === metric)
                cells.push({...cellOf(by, series, name, tests), mean, unit: series.unit});
    }
    return cells;
}

function columnsOf(cells) {
    return [...new Set(cells.map(cell => cell.column))];
}

// Machines measure at their own pace, so the newest commit may have only one column. This looks for one with more.
async function newestComparable(by, metric, commits) {
    const MOST_EXAMINED = 100;
    const newestFirst = commits.filter(commit => commit.measured && commit.mainline).slice(-MOST_EXAMINED).reverse();
    for (const commit of newestFirst)
        if (by === "commits" || columnsOf(await loadCells(by, metric, commits, [commit.id])).length > 1)
            return commit;
    return findCommit(commits);
}

// By default, the newest commit is compared with the last tagged one, or else with its measured parent.
async function comparedCommitNames(state, by, metric, commits) {
    const latest = await newestComparable(by, metric, commits);
    if (by !== "commits")
        return [state.commit ?? latest.short];
    if (state.commits !== undefined)
        return state.commits.split(/[ ,]+/).filter(Boolean);
    const tagged = commits.findLast(commit => commit.measured && commit.tags.length && commit !== latest);
    const older = tagged ?? measuredAncestor(commits, latest, 1) ?? latest;
    return [older.tags[0] ?? older.short, latest.short];
}

// Draws the bars and the table of each column's change from the column BASE.
function drawComparison(container, cells, base, by, metric) {
    const means = new Map(cells.map(cell => [`${cell.row}\n${cell.column}`, cell.mean]));
    const meanAt = (row, column) => means.get(`${row}\n${column}`);
    const has = (row, column) => meanAt(row, column) !== undefined;
    const change = (row, column) => changeOf(meanAt(row, base), meanAt(row, column));
    const sharesRowWithBase = column => cells.some(cell => cell.column === column && has(cell.row, base));
    const others = columnsOf(cells).filter(column => column !== base && sharesRowWithBase(column));
    const baseCells = cells.filter(cell => cell.column === base && others.some(column => has(cell.row, column)))
                           .slice(0, MOST_ROWS);
    if (!baseCells.length) {
        container.append(element("p", {}, `No benchmark has this metric for two of these ${by}.`));
        return;
    }
    const TALLEST_CANVAS = 16000;
    const height = Math.min(90 + baseCells.length * (10 + 14 * others.length), TALLEST_CANVAS);
    const box = chartBox(`Change in ${metric} against ${base}`, height);
    const lines = baseCells.map(({row, mean, unit}) =>
        [row, formatFigure(mean, unit), ...others.map(column => formatChange(change(row, column)))]);
    container.append(box, table(["benchmark", base, ...others], "lr" + "r".repeat(others.length), lines));
    const rows = baseCells.map(cell => cell.row);
    barChart(box, rows, others.map(name => ({name, changes: rows.map(row => change(row, name))})));
}

async function comparisonView(state, container) {
    const commits = await loadCommits();
    const by = state.by ?? "commits";
    const metric = state.metric ?? metrics[0];
    const names = await comparedCommitNames(state, by, metric, commits);
    // The controls come first, so that a misspelt commit can be corrected after its error.
    const bar = controls(
        menu("Compare", {...state, base: ""}, "by", ["commits", "variants", "environments"], by),
        menu("Metric", state, "metric", metrics, metric),
        by === "commits" ? field("Commits or tags", state, "commits", names.join(" ")) : field("At", state, "commit", names[0]));
    container.append(bar);

    const cells = await loadCells(by, metric, commits, names);
    const columns = columnsOf(cells);
    const base = [state.base, "default"].find(column => columns.includes(column)) ?? columns[0];
    bar.append(menu("Against", state, "base", columns, base));
    if (by === "commits")
        for (const name of names.filter(each => !columns.includes(each)))
            container.append(element("p", {className: "warning"}, `${name} has no ${metric}, and is left out.`));
    drawComparison(container, cells, base, by, metric);
}

// ---- Search: the series and commits that match every word

async function searchView(state, container) {
    const words = (state.q ?? "").toLowerCase().split(/\s+/);
    const matches = text => words.every(word => text.toLowerCase().includes(word));
    const allCommits = await loadCommits();
    const commits = allCommits.filter(commit => matches([commit.id, commit.subject, commit.author, ...commit.tags].join(" ")));
    const found = allSeries.filter(series => matches(series.title));
    container.append(heading("Series"), ...limitedTable(["series"], "l", found, series => [seriesLink(series)]));
    if (data.folder)
        container.append(heading("Commits"), ...commitsTable(commits.reverse()));
}
