// The dashboard's views. Each takes the URL's parameters and the place to draw in.

const MOST_ROWS = 500;
const metrics = [...new Set(allSeries.map(series => series.metric))];

function href(parameters) {
    return "#" + new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
}

function link(text, parameters) {
    return element("a", {href: href(parameters)}, text);
}

function commitLink(commit) {
    return data.folder ? element("a", {href: href({view: "changes", commit: commit.short}), className: "id"}, commit.short) : commit.short;
}

function seriesLink(series) {
    return link(series.title, {view: "timeline", series: series.title});
}

function toned(verdict, text = verdict) {
    return element("span", {className: "toned " + verdict}, text);
}

function subjectOf(commit) {
    return element("span", {className: "subject", title: commit.subject}, ...commit.tags.map(tag => element("span", {className: "tag"}, tag)), commit.subject);
}

// A labelled menu that sets one parameter. Each choice is a text, or [value, text].
function menu(label, at, key, choices, chosen) {
    const options = choices.map(choice => [].concat(choice)).map(([value, text = value]) => element("option", {value, selected: value === chosen}, text));
    const onchange = event => { location.hash = href({...at, [key]: event.target.value}); };
    return element("label", {}, label + " ", element("select", {id: key, onchange}, ...options));
}

function field(label, at, key, value) {
    const onchange = event => { location.hash = href({...at, [key]: event.target.value.trim()}); };
    return element("label", {}, label + " ", element("input", {id: key, value, onchange, size: 24}));
}

function controls(...children) {
    return element("div", {className: "controls"}, ...children);
}

function limited(titles, alignment, items, row) {
    const more = items.length > MOST_ROWS ? [element("p", {className: "faint"}, `The first ${MOST_ROWS} of ${items.length}; search for the rest.`)] : [];
    return items.length ? [table(titles, alignment, items.slice(0, MOST_ROWS).map(row)), ...more] : [element("p", {className: "faint"}, "None.")];
}

function commitsTable(commits) {
    const counts = commit => [commit.regressed && `${commit.regressed} worse`, commit.improved && `${commit.improved} better`].filter(Boolean).join(", ");
    return limited(["commit", "verdict", "series", "subject", "author", "date"], "llllll", commits,
                   commit => [commitLink(commit), toned(commit.verdict), counts(commit), subjectOf(commit), commit.author, commit.date]);
}

function orBefore(gap) {
    return gap ? ` or the ${gap > 1 ? gap : "one"} before` : "";
}

function pointCommit(commit, point) {
    return element("span", {}, commitLink(commit), orBefore(point.gap));
}

function pointCells(series, point) {
    return [toned(point.verdict, signed(changeOf(point.before, point.after))), figure(point.before, series.unit), figure(point.after, series.unit), toned(point.verdict)];
}

async function overview(at, place) {
    const shown = data.openCount > data.open.length ? ` These are the newest ${data.open.length} of ${data.openCount}.` : "";
    const open = limited(["series", "change", "before", "after", "verdict", "since", "subject"], "lrrrlll", data.open, point =>
        [seriesLink(allSeries[point.series]), ...pointCells(allSeries[point.series], point), pointCommit(commitOf(point.commit), point), subjectOf(commitOf(point.commit))]);
    open[0].classList.add("tall");
    place.append(element("p", {className: "faint"}, `${allSeries.length} series over ${data.measured} measured commits.`),
                 element("h2", {}, "Open change points"), element("p", {className: "faint"}, "Where a series took a new level, and has not come back." + shown), ...open,
                 element("h2", {}, "Recent commits"), ...commitsTable(data.recent.map(commitOf)));
}

function commitHeader(commit, commits, parent) {
    const newer = commits.find(other => other.measured && other.index > commit.index);
    const steps = [[parent, "\u2190 older", "prev"], [newer, "newer \u2192", "next"]].filter(([other]) => other)
        .map(([other, text, rel]) => Object.assign(link(text, {view: "changes", commit: other.short}), {rel}));
    const forge = data.forge ? [element("a", {href: data.forge + commit.id, rel: "noreferrer"}, "on the forge")] : [];
    return [element("h2", {}, ...subjectOf(commit).childNodes), element("p", {className: "faint"}, `${commit.short}, by ${commit.author} on ${commit.date}: `, toned(commit.verdict),
            commit.broken ? `, as ${commit.broken}` : ""), controls(...steps, ...forge)];
}

// An ancestor outside the site's range has no page, but the change from it gives its figure.
function beforeRange(series, mean, change) {
    const before = mean / (1 + change);
    return before >= 0 ? `${figure(+before.toPrecision(6), series.unit)} before this range` : "";
}

async function changes(at, place) {
    const commits = await loadCommits();
    const commit = findCommit(commits, at.commit);
    const [parent, earlier] = [1, 10].map(steps => measuredAncestor(commits, commit, steps));
    const [own, before, long] = await Promise.all([commit, parent, earlier].map(loadCommit));
    const readings = [...own.readings.values()].sort((a, b) => b.counts - a.counts || (a.counts && Math.abs(b.detail) - Math.abs(a.detail)) || a.id - b.id);
    const row = async ({id, mean, detail, counts}) => {
        const series = allSeries[id];
        const [last, old] = await Promise.all([readingUpTo(commits, parent, before.readings, series), readingUpTo(commits, earlier, long.readings, series)]);
        const verdict = counts ? verdictOf(series, detail) : "unchanged";
        const gap = counts ? commitsBetween(commits, last.commit, commit) : 0;
        const remark = Number.isNaN(detail) ? "first shown" : counts ? verdict + (gap ? ", by this" + orBefore(gap) : "")
                     : Math.abs(detail) > series.threshold ? "stray, at no new level" : "";
        const was = last.commit ? figure(last.mean, series.unit) + (last.commit === parent ? "" : ` at ${last.commit.short}`) : beforeRange(series, mean, detail);
        return [seriesLink(series), toned(verdict, signed(detail)), was, figure(mean, series.unit), toned(verdict, remark), signed(changeOf(old.mean, mean))];
    };
    const rows = await Promise.all(readings.slice(0, MOST_ROWS).map(row));
    const folded = (title, text) => text ? [element("details", {}, element("summary", {}, title), element("pre", {}, text))] : [];
    place.append(...commitHeader(commit, commits, parent), ...folded("Message", own.body), ...folded("Log of the build and the runs", own.log),
                 ...limited(["series", "change", parent?.short ?? "parent", "this commit", "verdict", "trend"], "lrrrlr", readings, (_, i) => rows[i]),
                 element("p", {className: "faint"}, "The change is from the nearest ancestor that has the series", ...earlier ? ["; the trend is from ", commitLink(earlier), ", ten measured commits back, or the nearest before it that has the series."] : ["."]));
}

function zoomControls(at, commits, [from, to]) {
    const place = index => commits[Math.max(0, Math.min(commits.length - 1, Math.round(index)))].short;
    const zoom = (first, last) => { location.hash = href({...at, from: place(first), to: place(Math.max(last, first + 1))}); };
    const width = Math.max(to - from, 2);
    const button = (id, text, first, last) => element("button", {id, onclick: () => zoom(first, last)}, text);
    const [back, on] = [Math.min(Math.ceil(width / 2), from), Math.min(Math.ceil(width / 2), commits.length - 1 - to)];
    return [zoom, [button("in", "Zoom in", from + width / 2, to), button("out", "Zoom out", from - width, to + width / 2),
                   button("earlier", "Earlier", from - back, to - back), button("later", "Later", from + on, to + on), button("whole", "All", 0, Infinity)]];
}

function rangeOf(at, commits, first, last) {
    return [at.from ? findCommit(commits, at.from).index : first, at.to ? findCommit(commits, at.to).index : last];
}

async function timeline(at, place) {
    const series = at.series ? allSeries.find(each => each.title === at.series) : allSeries[0];
    if (!series)
        throw new Error(`There is no series "${at.series}" here.`);
    const [commits, loaded] = await Promise.all([loadCommits(), loadSeries(series)]);
    const range = rangeOf(at, commits, loaded.readings[0].id, loaded.readings.at(-1).id);
    const releases = loaded.readings.flatMap(reading => commits[reading.id].tags.map(name => ({name, mean: reading.mean}))).reverse();
    const baseline = releases.find(release => release.name === at.baseline);
    const [zoom, buttons] = zoomControls(at, commits, range);
    const box = chartBox(`${series.title} over ${loaded.readings.length} commits`, 400);
    const latest = loaded.readings.findLast(reading => commits[reading.id].mainline)?.mean;
    const now = latest === undefined ? "Measured only on merged branches" : `Now ${figure(latest, series.unit)}` + (baseline ? `, ${signed(changeOf(baseline.mean, latest))} on ${baseline.name}` : "");
    place.append(controls(menu("Series", at, "series", allSeries.map(each => each.title), series.title),
                          menu("Baseline", at, "baseline", [["", "none"], ...releases.map(release => release.name)], at.baseline), ...buttons), box,
                 element("p", {className: "faint"}, `${now}. Bars are 95% intervals; a step of ${signed(series.threshold).slice(1)} stands out from the noise. Drag to zoom.`),
                 element("h2", {}, "Change points"),
                 ...limited(["commit", "change", "before", "after", "verdict", "subject"], "lrrrll", [...loaded.points].reverse(),
                            point => [pointCommit(commits[point.index], point), ...pointCells(series, point), subjectOf(commits[point.index])]));
    const nearest = x => loaded.readings.reduce((a, b) => Math.abs(b.id - x) < Math.abs(a.id - x) ? b : a);
    followPointer(box, timelineChart(box, series, loaded, commits, range, {baseline}), zoom,
                  x => { if (data.folder) location.hash = href({view: "changes", commit: commits[nearest(x).id].short}); });
}

// A chart is loaded only when it scrolls into sight.
async function grid(at, place) {
    const commits = await loadCommits();
    const metric = at.metric ?? metrics[0];
    const range = rangeOf(at, commits, Math.max(commits.findIndex(commit => commit.measured), 0), commits.length - 1);
    const tiles = new Map(allSeries.filter(series => series.metric === metric).map(series => [chartBox(series.title, 130), series]));
    const watcher = new IntersectionObserver(entries => entries.filter(entry => entry.isIntersecting).forEach(async ({target}) => {
        watcher.unobserve(target);
        const loaded = await loadSeries(tiles.get(target));
        if (target.isConnected)
            timelineChart(target, tiles.get(target), loaded, commits, range, {small: true});
    }));
    place.append(controls(menu("Metric", at, "metric", metrics, metric), ...zoomControls(at, commits, range)[1]),
                 element("div", {className: "grid"}, ...[...tiles].map(([box, series]) => element("div", {}, seriesLink(series), box))));
    tiles.forEach((_, box) => watcher.observe(box));
}

// BENCHMARK-VARIANT is split after the shortest benchmark that it extends, or else at its last dash.
function variantOf(test, tests) {
    const dashes = [...test.matchAll(/-/g)].map(match => match.index);
    const extended = [...tests].some(other => other.startsWith(test + "-"));
    const cut = dashes.find(at => tests.has(test.slice(0, at))) ?? (extended ? undefined : dashes.at(-1));
    return cut ? [test.slice(0, cut), test.slice(cut + 1)] : [test, "default"];
}

// Entries of {row, column, mean, unit}.
async function comparisonEntries(by, metric, commits, names) {
    const tests = new Set(allSeries.map(series => series.test));
    const entries = [];
    for (const name of names) {
        for (const {id, mean} of (await loadCommit(findCommit(commits, name))).readings.values()) {
            const {test, way, env, unit, title} = allSeries[id];
            const setting = title.slice(test.length + allSeries[id].metric.length + 1);
            if (allSeries[id].metric !== metric)
                continue;
            const [stem, variant] = by === "variants" ? variantOf(test, tests) : [];
            entries.push({mean, unit, ...by === "commits" ? {row: test + setting, column: name}
                                       : by === "variants" ? {row: stem + setting, column: variant} : {row: test, column: way === "normal" ? env : `${env}, ${way}`}});
        }
    }
    return entries;
}

// Machines measure at their own pace, so the newest commit may have only one of them.
async function newestShared(by, metric, commits) {
    for (const commit of commits.filter(each => each.measured && each.mainline).slice(-100).reverse())
        if (by === "commits" || new Set((await comparisonEntries(by, metric, commits, [commit.id])).map(entry => entry.column)).size > 1)
            return commit;
    return findCommit(commits);
}

async function comparison(at, place) {
    const commits = await loadCommits();
    const [by, metric] = [at.by ?? "commits", at.metric ?? metrics[0]];
    const latest = await newestShared(by, metric, commits);
    const older = commits.findLast(commit => commit.measured && commit.tags.length && commit !== latest) ?? measuredAncestor(commits, latest, 1) ?? latest;
    const names = by === "commits" ? at.commits?.split(/[ ,]+/).filter(Boolean) ?? [older.tags[0] ?? older.short, latest.short] : [at.commit ?? latest.short];
    place.append(controls(menu("Compare", {...at, base: ""}, "by", ["commits", "variants", "environments"], by), menu("Metric", at, "metric", metrics, metric),
                          by === "commits" ? field("Commits or tags", at, "commits", names.join(" ")) : field("At", at, "commit", names[0])));
    const entries = await comparisonEntries(by, metric, commits, names);
    const columns = [...new Set(entries.map(entry => entry.column))];
    const base = columns.includes(at.base) ? at.base : columns.includes("default") ? "default" : columns[0];
    const cells = new Map(entries.map(entry => [entry.row + "\n" + entry.column, entry]));
    const others = columns.filter(column => column !== base && entries.some(entry => entry.column === column && cells.has(entry.row + "\n" + base)));
    const lacking = by === "commits" ? names.filter(name => !columns.includes(name)) : [];
    place.append(...lacking.map(name => element("p", {className: "warning"}, `${name} has no ${metric}, and is left out.`)));
    const change = (row, column) => changeOf(cells.get(row + "\n" + base).mean, cells.get(row + "\n" + column)?.mean);
    const rows = entries.filter(entry => entry.column === base && others.some(column => cells.has(entry.row + "\n" + column))).slice(0, MOST_ROWS);
    place.firstChild.append(menu("Against", at, "base", columns, base));
    if (!rows.length)
        return place.append(element("p", {}, `No benchmark has this metric for two of these ${by}.`));
    const box = chartBox(`Change in ${metric} against ${base}`, Math.min(90 + rows.length * (10 + 14 * others.length), 16000));
    place.append(box, table(["benchmark", base, ...others], "lr" + "r".repeat(others.length),
                            rows.map(({row, mean, unit}) => [row, figure(mean, unit), ...others.map(column => signed(change(row, column)))])));
    barChart(box, rows.map(({row}) => row), others.map(name => ({name, changes: rows.map(({row}) => change(row, name))})));
}

async function search(at, place) {
    const words = (at.q ?? "").toLowerCase().split(/\s+/);
    const matches = text => words.every(word => text.toLowerCase().includes(word));
    const commits = (await loadCommits()).filter(commit => matches([commit.id, commit.subject, commit.author, ...commit.tags].join(" ")));
    place.append(element("h2", {}, "Series"), ...limited(["series"], "l", allSeries.filter(series => matches(series.title)), series => [seriesLink(series)]),
                 ...data.folder ? [element("h2", {}, "Commits"), ...commitsTable(commits.reverse())] : []);
}
