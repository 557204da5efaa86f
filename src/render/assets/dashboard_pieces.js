// The links, texts and tables that several of the dashboard's views use.

const MOST_ROWS = 500;

function link(content, state, properties = {}) {
    return element("a", {href: href(state), ...properties}, content);
}

function commitState(commit) {
    return {view: "changes", commit: commit.short};
}

// A single-file chart has no view of a commit to link to.
function commitLink(commit, text = commit.short, className = "id") {
    return data.folder ? link(text, commitState(commit), {className}) : element("span", {className}, text);
}

// A series' title starts with its test. The rest is set apart, since a test's name may have spaces too.
function seriesLink(series) {
    const rest = element("span", {className: "faint"}, series.title.slice(series.test.length));
    return link(inline(series.test, rest), {view: "timeline", series: series.title});
}

function inline(...children) {
    return element("span", {}, ...children);
}

function heading(...children) {
    return element("h2", {}, ...children);
}

function faintNote(...children) {
    return element("p", {className: "faint"}, ...children);
}

function warningNote(...children) {
    return element("p", {className: "warning"}, ...children);
}

function failureNote(error) {
    const note = element("p", {className: "failure", role: "alert"}, error.message);
    if (error instanceof LoadError)
        note.append(" ", element("button", {onclick: () => location.reload()}, "Reload the page"));
    return note;
}

// The ID lets the fold stay as the visitor left it.
function folded(id, title, ...children) {
    return element("details", {id}, element("summary", {}, title), ...children);
}

// Gives TEXT in the colour of VERDICT.
function toned(verdict, text = verdict) {
    return element("span", {className: "toned " + verdict}, text);
}

function tagsAndSubject(commit) {
    const tags = commit.tags.flatMap(tag => [element("span", {className: "tag"}, tag), " "]);
    return inline(...tags, commit.subject);
}

// Gives COUNT of the ITEMS, the first and the last among them.
function evenlySpaced(items, count) {
    return Array.from({length: count}, (_, i) => items[Math.round(i * (items.length - 1) / (count - 1))]);
}

// Gives a test of whether a text has every word of QUERY, in any case.
function wordMatcher(query = "") {
    const words = query.toLowerCase().split(/\s+/);
    return text => words.every(word => text.toLowerCase().includes(word));
}

// Gives a table with a row for each of ITEMS. Each column is [title, classes], and dashboard.css says what the
// classes do. On a phone, each row becomes a few lines.
function listTable(columns, items, cellsOf) {
    const box = table(columns.map(([title]) => title), columns.map(([, classes]) => classes), items.map(cellsOf));
    box.className = "list";
    for (const cell of box.querySelectorAll("td")) {
        cell.dataset.title = columns[cell.cellIndex][0];
        cell.classList.toggle("blank", !cell.textContent);
    }
    return box;
}

// Gives a list of elements: a table of the first ITEMS, and a note if there are more or none.
function limitedTable(columns, items, cellsOf) {
    if (!items.length)
        return [faintNote("None.")];
    const shown = listTable(columns, items.slice(0, MOST_ROWS), cellsOf);
    if (items.length <= MOST_ROWS)
        return [shown];
    return [shown, faintNote(`The first ${MOST_ROWS} of ${items.length}; search for the rest.`)];
}

// The fields are numbers of series.
function countsText({regressed, improved, recovered, changed}) {
    const counts = [[regressed, "worse"], [improved, "better"], [recovered, "recovered"], [changed, "changed"]];
    return counts.filter(([count]) => count).map(([count, word]) => `${count} ${word}`).join(", ");
}

function commitsTable(commits) {
    const columns = [["commit", "l"], ["verdict", "l"], ["series", "l faint"], ["subject", "l wide"],
                     ["author", "l faint"], ["date", "l faint"]];
    return limitedTable(columns, commits, commit => {
        const subject = tagsAndSubject(commit);
        if (!commit.mainline)
            subject.append(element("span", {className: "faint"}, " (on a merged branch)"));
        const counts = countsText(commit.counts);
        return [commitLink(commit), toned(commit.verdict), counts, subject, commit.author, commit.date];
    });
}

// GAP is the number of commits just before a change that have no reading, and so may be its real cause.
function orBefore(gap) {
    if (!gap)
        return "";
    return ` or the ${gap > 1 ? gap : "one"} before`;
}

function stepText(point) {
    return changeText(point.before, point.after);
}

// A change from 0 is infinite, for which JSON has only null.
function lastingText(point) {
    return formatChange(point.lasting ?? Infinity, point.before);
}

function pointVerdict(point) {
    return point.recovery ? "recovered" : point.verdict;
}
