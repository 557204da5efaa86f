// Loads the dashboard's data, which render/history/dashboard.c writes, and formats its figures.
//
// The data comes in parts, each a script that calls ghcPerfData. One part lists the commits, each history series has
// a part, and so has each chunk of consecutive commits. Here "series" always means a history series: one metric of
// one test over commits.

const allSeries = data.series.map(([title, test, metric, way, env, unit, threshold, verdictOfRise], id) =>
    ({id, title, test, metric, way, env, unit, threshold, verdictOfRise}));

const parts = new Map();        // By name: a promise of each part that has arrived or been asked for.
const awaitedParts = new Map(); // By name: the function that fulfils that promise.

// A page that holds its own data calls this before any part is asked for.
function ghcPerfData(name, ...content) {
    if (awaitedParts.has(name))
        awaitedParts.get(name)(content);
    else
        parts.set(name, Promise.resolve(content));
}

function loadPart(name) {
    if (!parts.has(name))
        parts.set(name, new Promise((resolve, reject) => {
            awaitedParts.set(name, resolve);
            const onerror = () => reject(new Error("The site's data has moved or been replaced. Reload the page."));
            document.head.append(element("script", {src: `${data.folder}/${name}.js`, onerror}));
        }));
    return parts.get(name);
}

// Decodes an array of struct packed_reading, whose comment says what `id` and `detail` hold in each kind of part.
function unpackReadings(base64) {
    const SIZE = 16;
    const CHANGE_COUNTS = 0x80000000;
    const view = new DataView(Uint8Array.from(atob(base64), letter => letter.charCodeAt(0)).buffer);
    return Array.from({length: Math.floor(view.byteLength / SIZE)}, (_, i) => {
        const word = view.getUint32(SIZE * i, true);
        return {
            id: word & ~CHANGE_COUNTS,
            counts: (word & CHANGE_COUNTS) !== 0,
            detail: view.getFloat32(SIZE * i + 4, true),
            mean: view.getFloat64(SIZE * i + 8, true),
        };
    });
}

function commitVerdict({broken, measured, compared, regressed, improved}) {
    if (broken)
        return "broken";
    if (!measured)
        return "not measured";
    if (!compared)
        return "first shown";
    if (regressed)
        return improved ? "mixed" : "regressed";
    return improved ? "improved" : "unchanged";
}

// `parent` is an index in the list of commits. The four numbers after `mainline` count series.
function commitOf(row) {
    const [index, id, subject, author, tags, time, parent, mainline, measured, compared, regressed, improved, broken] = row;
    return {
        index, id, subject, author, parent, mainline, measured, regressed, improved, broken,
        short: id.slice(0, 10),
        tags: tags ? tags.split(", ") : [],
        date: new Date(1000 * time).toJSON()?.slice(0, 10) ?? "",
        verdict: commitVerdict({broken, measured, compared, regressed, improved}),
    };
}

let commitList;
function loadCommits() {
    commitList ??= loadPart("commits").then(([rows]) => rows.map(commitOf));
    return commitList;
}

// NAME is a tag, or the start of an ID. Without it, this finds the newest measured commit, if possible on the main line.
function findCommit(commits, name) {
    let found;
    if (name) {
        found = commits.find(commit => commit.tags.includes(name));
        found ??= commits.findLast(commit => commit.id.startsWith(name));
    } else {
        found = commits.findLast(commit => commit.measured && commit.mainline);
        found ??= commits.findLast(commit => commit.measured);
    }
    if (!found)
        throw new Error(`There is no commit or tag "${name}" here.`);
    return found;
}

// Goes back along first parents by STEPS measured commits. Gives undefined if there are too few.
function measuredAncestor(commits, commit, steps) {
    while (commit && steps > 0) {
        commit = commits[commit.parent];
        if (commit?.measured)
            steps--;
    }
    return commit;
}

// Gives a commit's message, its log, and its readings by the ID of their series. COMMIT may be undefined.
async function loadCommit(commit) {
    if (!commit)
        return {readings: new Map()};
    const [texts, ...packed] = await loadPart(`commits-${Math.floor(commit.index / data.chunk)}`);
    const offset = commit.index % data.chunk;
    const [body, log] = texts[offset];
    const readings = new Map(unpackReadings(packed[offset]).map(({id, mean, detail, counts}) =>
        [id, {series: allSeries[id], mean, change: detail, counts}]));
    return {body, log, readings};
}

// Gives the change points and the readings of a series. The `index` of each is that of its commit.
async function loadSeries(series) {
    const [points, packed] = await loadPart(`series-${series.id}`);
    return {points, readings: unpackReadings(packed).map(({id, mean, detail}) => ({index: id, mean, margin: detail}))};
}

// Gives the mean of SERIES at COMMIT, whose READINGS are loaded, or else at its nearest ancestor that has one.
async function latestReading(commits, commit, readings, series) {
    if (!commit || readings.has(series.id))
        return {commit, mean: readings.get(series.id)?.mean};
    const loaded = await loadSeries(series);
    const means = new Map(loaded.readings.map(reading => [reading.index, reading.mean]));
    while (commit && !means.has(commit.index))
        commit = commits[commit.parent];
    return {commit, mean: means.get(commit?.index)};
}

function countCommitsBetween(commits, ancestor, commit) {
    let count = 0;
    for (let between = commits[commit.parent]; between && between !== ancestor; between = commits[between.parent])
        count++;
    return count;
}

// For each unit: its multiples and their suffixes, largest first.
const SCALES = new Map([
    ["seconds", [[1, " s"], [1e-3, " ms"], [1e-6, " \u00b5s"]]],
    ["bytes", [[1e12, " TB"], [1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]]],
]);
const PLAIN_SCALES = [[1e12, " T"], [1e9, " G"], [1e6, " M"], [1, ""]];
// Any other unit is the user's own, and its name follows the figure.
const KNOWN_UNITS = ["", "count", "seconds", "bytes", "fraction"];

function formatFigure(value, unit, digits = 4) {
    const rounded = number => Number(number.toPrecision(digits));
    if (unit === "milliseconds")
        return formatFigure(value / 1000, "seconds", digits);
    if (unit === "mebibytes")
        return `${rounded(value)} MiB`;
    const scales = SCALES.get(unit) ?? PLAIN_SCALES;
    const [scale, suffix] = scales.find(([size]) => Math.abs(value) >= size) ?? scales.at(-1);
    const number = scale === 1 && Number.isInteger(value) ? value : rounded(value / scale);
    const ownUnit = KNOWN_UNITS.includes(unit) ? "" : " " + unit;
    return number + suffix + ownUnit;
}

function changeOf(before, after) {
    return before === after ? 0 : (after - before) / Math.abs(before);
}

function formatChange(change) {
    if (Number.isNaN(change))
        return "";
    if (change > -1 && change <= -0.9)
        return `${Math.round(1 / (1 + change))} times less`;
    if (!Number.isFinite(change))
        return "from 0";
    if (change === 0)
        return "0%";
    const size = 100 * Math.abs(change);
    let decimals = 2;
    if (size >= 9.95)
        decimals = 0;
    else if (size >= 0.995)
        decimals = 1;
    return (change > 0 ? "+" : "\u2212") + size.toFixed(decimals) + "%";
}

// Says what a CHANGE that counts means for SERIES.
function verdictOf(series, change) {
    if (change > 0 || series.verdictOfRise === "changed")
        return series.verdictOfRise;
    return series.verdictOfRise === "regressed" ? "improved" : "regressed";
}
