// The overview: the commits whose changes last, and the newest commits. render/history/dashboard_overview.c chooses
// and orders them.

// A group shows this many rows until the rest are asked for.
const FIRST_ROWS = 8;

// Gives the line of one change point: what lasts of it, its series, and its figures.
function lastingLine(point) {
    const series = allSeries[point.series];
    const step = stepText(point);
    const change = point.recovery ? step : lastingText(point);
    let figures = `${formatFigure(point.before, series.unit)} \u2192 ${formatFigure(point.after, series.unit)}`;
    if (change !== step)
        figures = `the lasting part of ${step} (${figures})`;
    if (point.gap)
        figures += `, by this commit${orBefore(point.gap)}`;
    const details = inline(seriesLink(series), " ", element("span", {className: "faint figures"}, figures));
    return element("li", {}, toned(pointVerdict(point), change), " ", details);
}

// ROW has a commit's index, and its number of change points in each group.
function groupRowCells(group, row) {
    const points = data.open.filter(point => point.index === row.index);
    const commit = commitOf(points[0].commit);
    const lines = points.map(lastingLine);
    const total = group === "recovered" ? row.recovered : row.regressed + row.improved + row.changed;
    if (total > points.length)
        lines.push(element("li", {}, inline(), link(`and ${total - points.length} more`, commitState(commit))));
    return [
        commitLink(commit),
        toned(row.regressed && row.improved ? "mixed" : group),
        countsText(row),
        element("div", {}, tagsAndSubject(commit), element("ul", {className: "lasting"}, ...lines)),
        commit.date,
    ];
}

// Gives the elements that list GROUP. The state has a key of that name if all of its rows are to be shown.
function groupRows(state, group) {
    const {count, rows} = data.groups[group];
    if (!count)
        return [faintNote("None.")];
    const columns = [["commit", "l"], ["verdict", "l"], ["series", "l faint"], ["subject and changes", "l wide"],
                     ["date", "l faint"]];
    const showsAll = Boolean(state[group]);
    const parts = [listTable(columns, showsAll ? rows : rows.slice(0, FIRST_ROWS), row => groupRowCells(group, row))];
    if (showsAll && count > rows.length)
        parts.push(faintNote(`These are the largest ${rows.length} of ${count}.`));
    if (count > FIRST_ROWS) {
        const onclick = () => adjust({[group]: showsAll ? "" : "all"});
        const text = showsAll ? "Show fewer" : `Show ${rows.length - FIRST_ROWS} more`;
        parts.push(element("button", {id: `more-${group}`, onclick}, text));
    }
    return parts;
}

function section(id, title, ...children) {
    return element("section", {id}, heading(title), ...children);
}

// Gives the verdict of the newest commit, and that of the newest measured one if it is another.
function latestLines(recent) {
    const line = (label, commit) =>
        element("p", {className: "closing"}, label, commitLink(commit), " ", toned(commit.verdict));
    const measured = recent.find(commit => commit.measured && commit.mainline);
    const lines = [line("Newest commit: ", recent[0])];
    if (measured && measured !== recent[0])
        lines.push(line("Last measured: ", measured));
    return lines;
}

async function overviewView(state, {content}) {
    const recent = data.recent.map(commitOf);
    content.append(
        ...latestLines(recent),
        faintNote(`${allSeries.length} series over ${counted(data.measured, "measured commit")}.`),
        section("regressed", "Lasting regressions", ...groupRows(state, "regressed")),
        section("improved", "Lasting gains", ...groupRows(state, "improved")));
    if (data.groups.changed.count)
        content.append(section("changed", "Other lasting changes", ...groupRows(state, "changed")));
    if (data.groups.recovered.count) {
        const title = `${counted(data.groups.recovered.count, "commit")} only undid earlier regressions`;
        content.append(folded("recovered", title, ...groupRows(state, "recovered")));
    }
    content.append(section("recent", "Recent commits", ...commitsTable(recent)));
}
