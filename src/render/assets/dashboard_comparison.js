// The comparison: a row for each benchmark, with a bar for each commit, variant or environment. Those are called its
// columns, and one of them is the base.

// A longer range is thinned to this many commits.
const MOST_COMMITS_OF_RANGE = 8;
// A change by more than this factor has the longest bar.
const LARGEST_FACTOR = 10;
// The bars' scale reaches at least this far, so that a tiny change does not look large.
const LEAST_SPAN = 0.05;

// ---- Which commits are compared. Each is {name, commit}.

// Machines measure at their own pace, so the newest commit may have nothing to compare. This looks for one that has.
async function newestComparable(by, metric, commits) {
    const MOST_EXAMINED = 100;
    const newestFirst = commits.filter(commit => commit.measured && commit.mainline).slice(-MOST_EXAMINED).reverse();
    for (const commit of newestFirst) {
        const cells = await loadCells(by, metric, [{commit}]);
        if (new Set(cells.map(cell => cell.row)).size < cells.length)
            return commit;
    }
    return newestMeasured(commits);
}

function shortestName(commits, commit) {
    return commit === commits.at(-1) ? "HEAD" : commit.tags[0] ?? commit.short;
}

// By default, the newest commit is compared with the last tag along its first parents, or with its measured parent.
function defaultRevisions(commits) {
    const latest = newestMeasured(commits);
    const tagged = firstParents(commits, latest).slice(1).find(commit => commit.measured && commit.tags.length);
    const older = tagged ?? measuredAncestor(commits, latest, 1);
    return [older, latest].filter(Boolean).map(commit => shortestName(commits, commit)).join(" ");
}

// Gives the two ends of RANGE, and measured commits between them. If it leaves some out, it says so in CONTENT.
function commitsOfRange(commits, range, content) {
    const whole = findRange(commits, range);
    let kept = whole.filter(({commit}) => commit.measured);
    if (kept.length > MOST_COMMITS_OF_RANGE) {
        kept = evenlySpaced(kept, MOST_COMMITS_OF_RANGE);
        const text = `These are ${kept.length} of the ${whole.length} commits of ${range}, evenly spaced.`;
        content.append(faintNote(text));
    }
    return whole.filter((each, i) => kept.includes(each) || i === 0 || i === whole.length - 1);
}

// TEXT has revisions and ranges, separated by spaces or commas. A tag may have a comma too.
function namedCommits(commits, text, content) {
    const words = text.split(/\s+/).flatMap(word => taggedCommit(commits, word) ? [word] : word.split(","));
    const named = words.filter(Boolean).flatMap(name =>
        name.includes("..") ? commitsOfRange(commits, name, content) : [{name, commit: findCommit(commits, name)}]);
    return [...new Map(named.map(each => [each.name, each])).values()];
}

function leftOutNote(commits, {name, commit}, metric) {
    const reason = commit.broken ? "is broken" : `has no ${metric}`;
    const note = warningNote(commitLink(commit, name, ""), ` ${reason}, and is left out.`);
    const ancestor = commit.measured ? undefined : measuredAncestor(commits, commit, 1);
    if (ancestor)
        note.append(" Its nearest measured ancestor is ", commitLink(ancestor), ".");
    return note;
}

// ---- The cells: one {row, column, mean, series} for each reading

// Splits a test named BENCHMARK-VARIANT after the shortest other test that it extends, or else at its last dash. A
// test that has no dash, or that has variants of its own, is the variant "default".
function splitVariant(test, tests) {
    const dashes = [...test.matchAll(/-/g)].map(match => match.index);
    let cut = dashes.find(index => tests.has(test.slice(0, index)));
    if (cut === undefined && dashes.length && ![...tests].some(other => other.startsWith(test + "-")))
        cut = dashes.at(-1);
    return cut ? [test.slice(0, cut), test.slice(cut + 1)] : [test, "default"];
}

// Gives the {row, column} in which a reading of SERIES at the commit COMMITNAME belongs.
function cellOf(by, series, commitName, tests) {
    const {test, way, env} = series;
    if (by === "commits")
        return {row: test + settingOf(series), column: commitName};
    if (by === "variants") {
        const [benchmark, variant] = splitVariant(test, tests);
        return {row: benchmark + settingOf(series), column: variant};
    }
    return {row: test, column: way === "normal" ? env : `${env}, ${way}`};
}

async function loadCells(by, metric, named) {
    const tests = new Set(allSeries.map(series => series.test));
    const loaded = await Promise.all(named.map(({commit}) => loadCommit(commit)));
    return loaded.flatMap(({readings}, i) => [...readings.values()]
        .filter(({series}) => series.metric === metric)
        .map(({series, mean}) => ({...cellOf(by, series, named[i].name, tests), mean, series})));
}

function columnsOf(cells) {
    return [...new Set(cells.map(cell => cell.column))];
}

// Gives a row for each benchmark that has a cell in the column BASE and in another. Its bars are those other cells.
function rowsAgainst(cells, base) {
    const columns = columnsOf(cells);
    const rows = new Map(cells.filter(cell => cell.column === base).map(cell => [cell.row, {base: cell, bars: []}]));
    for (const cell of cells.filter(each => each.column !== base)) {
        const row = rows.get(cell.row);
        row?.bars.push({...cell, before: row.base.mean, change: changeOf(row.base.mean, cell.mean)});
    }
    for (const {bars} of rows.values())
        bars.sort((a, b) => columns.indexOf(a.column) - columns.indexOf(b.column));
    return [...rows.values()].filter(row => row.bars.length);
}

// Gives the first commit. Among variants or environments, it gives the one that the most benchmarks can be compared
// with, and prefers the variant "default".
function defaultBase(by, cells) {
    const columns = columnsOf(cells);
    if (by === "commits")
        return columns[0];
    const ranked = columns.map(column => ({column, rows: rowsAgainst(cells, column).length}));
    ranked.sort((a, b) => b.rows - a.rows || (b.column === "default") - (a.column === "default"));
    return ranked[0]?.column;
}

// Gives a list of elements: a note of the benchmarks that would have bars against another base, if there are any.
function lackingBaseNotes(cells, base) {
    const withBase = new Set(cells.filter(cell => cell.column === base).map(cell => cell.row));
    const cellCounts = new Map();
    for (const {row} of cells.filter(cell => !withBase.has(cell.row)))
        cellCounts.set(row, (cellCounts.get(row) ?? 0) + 1);
    const count = [...cellCounts.values()].filter(each => each > 1).length;
    if (!count)
        return [];
    return [warningNote(`Left out: ${counted(count, "benchmark")} with no figure for ${base}. Choose another base.`)];
}

// ---- The bars

// Changes are drawn by their logarithm, so that halving and doubling look equally large.
function logChange(change) {
    return Math.log(Math.max(1 + change, 0));
}

function barLength(change) {
    const longest = Math.log(LARGEST_FACTOR);
    return Math.max(-longest, Math.min(logChange(change), longest));
}

function largestChangeFirst(a, b) {
    const size = row => Math.max(...row.bars.map(bar => Math.abs(logChange(bar.change))));
    return size(b) - size(a) || 0;
}

// Gives a function that says where a bar of some length ends, in percent of the width that all bars share.
function barScale(bars) {
    const lengths = bars.map(bar => barLength(bar.change));
    const lowest = lengths.reduce((a, b) => Math.min(a, b), 0);
    const highest = lengths.reduce((a, b) => Math.max(a, b), lowest + LEAST_SPAN);
    return length => 100 * (length - lowest) / (Math.max(highest, 0) - lowest);
}

// The value stands to the right of the bar, or of zero. COLUMNS are all those that have bars.
function barLine(bar, columns, scale) {
    const [left, right] = [scale(0), scale(barLength(bar.change))].sort((a, b) => a - b);
    const zero = element("span", {className: "zero"});
    const fill = element("span", {className: "fill"});
    const figure = element("span", {className: "faint"}, formatFigure(bar.mean, bar.series.unit));
    const value = element("span", {className: "value"}, changeText(bar.before, bar.mean), " ", figure);
    zero.style.left = scale(0) + "%";
    fill.style.left = left + "%";
    fill.style.width = right - left + "%";
    value.style.left = right + "%";
    const line = element("div", {className: "bar"}, element("div", {className: "track"}, zero, fill, value));
    if (columns.length > 1)
        line.prepend(element("span", {className: "column faint", title: bar.column}, bar.column));
    return line;
}

function barsTable(rows, base) {
    const bars = rows.flatMap(row => row.bars);
    const columns = columnsOf(bars);
    const scale = barScale(bars);
    const change = columns.length > 1 ? `change from ${base}` : `${columns[0]} against ${base}`;
    const cellsOf = row => [
        link(row.base.row, {view: "timeline", series: row.base.series.title}),
        formatFigure(row.base.mean, row.base.series.unit),
        element("div", {}, ...row.bars.map(bar => barLine(bar, columns, scale))),
    ];
    return limitedTable([["benchmark", "l name"], [base, "r titled"], [change, "l wide bars"]], rows, cellsOf);
}

// ---- The view

// Gives the commits that the state names, after adding their text box to the view.
async function chooseCommits(state, view, by, metric) {
    const commits = await loadCommits();
    if (by === "commits") {
        const text = state.commits ?? defaultRevisions(commits);
        view.subject = `${text}: ${metric}`;
        view.controls.push(field("Commits", "commits", text, {placeholder: "v1.0 HEAD, or HEAD~5..HEAD"}));
        return namedCommits(commits, text, view.content);
    }
    const name = state.commit ?? shortestName(commits, await newestComparable(by, metric, commits));
    view.subject = `${by} at ${name}: ${metric}`;
    view.controls.push(field("At", "commit", name, {placeholder: "HEAD, a tag or an ID"}));
    return [{name, commit: findCommit(commits, name)}];
}

// Gives the cells that the state asks for, and says in the view which commits have none.
async function chooseCells(state, view, by, metric) {
    const named = await chooseCommits(state, view, by, metric);
    const [commits, cells] = await Promise.all([loadCommits(), loadCells(by, metric, named)]);
    const columns = columnsOf(cells);
    const leftOut = named.filter(({name}) => by === "commits" ? !columns.includes(name) : !cells.length);
    view.content.append(...leftOut.map(each => leftOutNote(commits, each, metric)));
    return cells;
}

async function comparisonView(state, view) {
    const KINDS = ["commits", "variants", "environments"];
    const by = KINDS.includes(state.by) ? state.by : KINDS[0];
    view.controls.push(menu("Compare", "by", KINDS, by, {clears: "base"}));
    const metric = chooseMetric(state, view);
    const cells = await chooseCells(state, view, by, metric);
    const columns = columnsOf(cells);
    const base = columns.includes(state.base) ? state.base : defaultBase(by, cells);
    view.controls.push(
        menu("Against", "base", columns, base),
        menu("Order", "order", [["", "by size"], ["name", "by name"]], state.order ?? ""),
        onlyField(state));

    const allRows = rowsAgainst(cells, base);
    const isWanted = wordMatcher(state.only);
    const rows = allRows.filter(row => isWanted(row.base.row));
    if (!state.order)
        rows.sort(largestChangeFirst);
    view.content.append(...lackingBaseNotes(cells, base));
    if (!allRows.length && columns.length > 1)
        view.content.append(element("p", {}, `No benchmark has this metric for ${base} and another of these ${by}.`));
    else if (!allRows.length)
        view.content.append(element("p", {}, `No benchmark has this metric for two of these ${by}.`));
    else if (!rows.length)
        view.content.append(element("p", {}, `None of these benchmarks has "${state.only}" in its name.`));
    else
        view.content.append(...barsTable(rows, base),
                            faintNote("The bars are plain differences of means, with no verdict."));
}
