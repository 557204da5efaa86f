// The view of changes: one commit against its ancestors.

// Gives the measured commit that follows COMMIT: on the main line for a commit of the main line, and otherwise the
// next in the list, which leads to the merge.
function newerCommit(commits, commit) {
    return commits.find(other => other.measured && other.index > commit.index && (other.mainline || !commit.mainline));
}

function commitHeader(commit, commits, parent) {
    const newer = newerCommit(commits, commit);
    const links = element("div", {className: "controls"});
    if (parent)
        links.append(link("\u2190 older", commitState(parent), {id: "older", rel: "prev"}));
    if (newer)
        links.append(link("newer \u2192", commitState(newer), {id: "newer", rel: "next"}));
    if (data.forge)
        links.append(element("a", {href: data.forge + commit.id, rel: "noreferrer"}, "on the forge"));
    const verdict = element("p", {className: "closing"}, element("span", {className: "id"}, commit.short), " ",
                            toned(commit.verdict));
    const counts = countsText(commit.counts);
    if (commit.broken)
        verdict.append(`, as ${commit.broken}`);
    else if (counts)
        verdict.append(`: ${counts}`);
    const byline = faintNote(`By ${commit.author} on ${commit.date}${commit.mainline ? "" : ", on a merged branch"}.`);
    return [verdict, heading(tagsAndSubject(commit)), byline, links];
}

// Gives the mean of SERIES at COMMIT, whose READINGS are loaded, or else at its nearest ancestor that has one.
async function latestReading(commits, commit, readings, series) {
    if (!commit || readings.has(series.id))
        return {commit, mean: readings.get(series.id)?.mean};
    const loaded = await loadSeries(series);
    return readingAtOrBefore(commits, commit, meansOf(loaded.readings));
}

// Counts the commits between COMMIT and ANCESTOR, which has the previous reading of SERIES. If that lies before the
// site's range, only the change point knows of the commits out there.
async function gapBefore(commits, commit, ancestor, series) {
    if (!ancestor) {
        const {points} = await loadSeries(series);
        const point = points.find(each => each.index === commit.index);
        if (point)
            return point.gap;
    }
    let count = 0;
    for (let between = commits[commit.parent]; between && between !== ancestor; between = commits[between.parent])
        count++;
    return count;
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
    if (reading.counts) {
        // After an outlier, a new level's first reading can move the other way than the level does.
        const isContrary = (verdict === "regressed") !== (verdictOf(reading.series, reading.change) === "regressed");
        const text = isContrary ? `${verdict} from the level before` : verdict;
        return gap ? `${text}, by this${orBefore(gap)}` : text;
    }
    return Math.abs(reading.change) > reading.series.threshold ? "stray, at no new level" : "";
}

// Gives the READINGS of COMMIT, each with its `verdict`.
async function withVerdicts(commit, readings) {
    const verdicts = await loadVerdicts(commit);
    return [...readings.values()].map(reading => {
        const {series, change, counts} = reading;
        const bySign = counts ? verdictOf(series, change) : "unchanged";
        return {...reading, verdict: verdicts.get(series.id) ?? bySign};
    });
}

// Regressions come first, and then the other changes that count, each largest first. The rest keep the order of their
// series.
function byImportance(a, b) {
    const ORDER = ["regressed", "improved", "recovered", "changed", "unchanged"];
    const byVerdict = ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict);
    const bySize = a.counts ? Math.abs(b.change) - Math.abs(a.change) : 0;
    return byVerdict || bySize || a.series.id - b.series.id;
}

// Gives the elements that compare the READINGS of COMMIT with those of PARENT, and of the commit ten back.
async function readingsTable(commits, commit, parent, readings) {
    const tenth = measuredAncestor(commits, commit, 10);
    const [atParent, atTenth] = await Promise.all([parent, tenth].map(loadCommit));
    const rows = await Promise.all(readings.slice(0, MOST_ROWS).map(async reading => {
        const {series, mean, change, counts, verdict} = reading;
        const [previous, trendStart] = await Promise.all([
            latestReading(commits, parent, atParent.readings, series),
            latestReading(commits, tenth, atTenth.readings, series),
        ]);
        const gap = counts ? await gapBefore(commits, commit, previous.commit, series) : 0;
        // The stored change has too few digits to say how many times less a steep fall is.
        const step = previous.commit ? changeText(previous.mean, mean) : formatChange(change);
        return [
            seriesLink(series),
            toned(verdict, step),
            toned(verdict, changeRemark(reading, verdict, gap)),
            previousFigure(reading, previous, parent),
            formatFigure(mean, series.unit),
            changeText(trendStart.mean, mean),
        ];
    }));
    const columns = [["series", "l wide"], ["change", "r"], ["verdict", "l"], ["before", "r titled"],
                     ["after", "r titled"], ["trend", "r titled"]];
    const note = faintNote("The change is from ");
    if (parent)
        note.append(commitLink(parent), ", or else from ");
    note.append("the nearest ancestor that has the series.");
    if (tenth)
        note.append(" The trend is from ", commitLink(tenth), ", ten measured commits back, or the nearest before it.");
    return [...limitedTable(columns, readings, (_, i) => rows[i]), note];
}

async function changesView(state, view) {
    const commits = await loadCommits();
    const commit = state.commit ? findCommit(commits, state.commit) : newestMeasured(commits);
    const parent = measuredAncestor(commits, commit, 1);
    view.subject = `${commit.short} ${commit.subject}`;
    view.content.append(...commitHeader(commit, commits, parent));

    const {body, log, readings} = await loadCommit(commit);
    if (body)
        view.content.append(folded("message", "Message", element("pre", {}, body)));
    if (log) {
        const fold = folded("log", "Log of the build and the runs", element("pre", {}, log));
        fold.open = Boolean(commit.broken);
        view.content.append(fold);
    }
    if (readings.size) {
        const judged = await withVerdicts(commit, readings);
        view.content.append(...await readingsTable(commits, commit, parent, judged.sort(byImportance)));
    }
}
