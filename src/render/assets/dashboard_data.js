// The dashboard's data: loading its parts, and the figures in them. render/dashboard.c writes them.

const allSeries = data.series.map(([title, test, metric, way, env, unit, threshold, rise], id) =>
    ({id, title, test, metric, way, env, unit, threshold, rise}));
const parts = new Map();
const arrivals = new Map();

function ghcPerfData(name, ...content) {
    arrivals.has(name) ? arrivals.get(name)(content) : parts.set(name, Promise.resolve(content));
}

function part(name) {
    if (!parts.has(name))
        parts.set(name, new Promise((resolve, reject) => {
            arrivals.set(name, resolve);
            const onerror = () => reject(new Error("The site's data has moved or been replaced. Reload the page."));
            document.head.append(element("script", {src: `${data.folder}/${name}.js`, onerror}));
        }));
    return parts.get(name);
}

function readingsOf(text) {
    const view = new DataView(Uint8Array.from(atob(text), letter => letter.charCodeAt(0)).buffer);
    return Array.from({length: view.byteLength >> 4}, (_, i) => ({
        id: view.getUint32(16 * i, true) & 0x7fffffff, counts: view.getInt32(16 * i, true) < 0,
        detail: view.getFloat32(16 * i + 4, true), mean: view.getFloat64(16 * i + 8, true),
    }));
}

function commitOf([index, id, subject, author, tags, time, parent, mainline, measured, compared, regressed, improved, broken]) {
    const verdict = broken ? "broken" : !measured ? "not measured" : !compared ? "first shown"
                  : regressed ? (improved ? "mixed" : "regressed") : improved ? "improved" : "unchanged";
    return {index, id, short: id.slice(0, 10), subject, author, tags: tags ? tags.split(", ") : [], parent, mainline,
            date: new Date(1000 * time).toJSON()?.slice(0, 10) ?? "", measured, regressed, improved, verdict, broken};
}

let commitList;
function loadCommits() {
    return commitList ??= part("commits").then(([rows]) => rows.map(commitOf));
}

// By a tag, or the start of its name. With no name it is the newest that is measured, on the main line if one is.
function findCommit(commits, name) {
    const found = name ? commits.find(commit => commit.tags.includes(name)) ?? commits.findLast(commit => commit.id.startsWith(name))
                       : commits.findLast(commit => commit.measured && commit.mainline) ?? commits.findLast(commit => commit.measured);
    if (!found)
        throw new Error(`There is no commit or tag "${name}" here.`);
    return found;
}

// The measured commit STEPS such commits back along first parents.
function measuredAncestor(commits, commit, steps) {
    while (commit && steps > 0) {
        commit = commits[commit.parent];
        steps -= commit?.measured ? 1 : 0;
    }
    return commit;
}

async function loadCommit(commit) {
    if (!commit)
        return {readings: new Map()};
    const [texts, ...packed] = await part(`commits-${Math.floor(commit.index / data.chunk)}`);
    const [body, log] = texts[commit.index % data.chunk];
    return {body, log, readings: new Map(readingsOf(packed[commit.index % data.chunk]).map(reading => [reading.id, reading]))};
}

async function loadSeries(series) {
    const [points, packed] = await part(`series-${series.id}`);
    return {points, readings: readingsOf(packed)};
}

// The mean of SERIES at COMMIT, whose READINGS are loaded, or else at its nearest ancestor that has one.
async function readingUpTo(commits, commit, readings, series) {
    if (!commit || readings.has(series.id))
        return {commit, mean: readings.get(series.id)?.mean};
    const means = new Map((await loadSeries(series)).readings.map(reading => [reading.id, reading.mean]));
    while (commit && !means.has(commit.index))
        commit = commits[commit.parent];
    return {commit, mean: means.get(commit?.index)};
}

function commitsBetween(commits, ancestor, commit) {
    let count = 0;
    while ((commit = commits[commit.parent]) && commit !== ancestor)
        count++;
    return count;
}

function figure(value, unit, digits = 4) {
    if (unit === "milliseconds" || unit === "mebibytes")
        return unit === "mebibytes" ? `${+value.toPrecision(digits)} MiB` : figure(value / 1000, "seconds", digits);
    const steps = unit === "seconds" ? [[1, " s"], [1e-3, " ms"], [1e-6, " \u00b5s"]]
                : unit === "bytes" ? [[1e12, " TB"], [1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]]
                : [[1e12, " T"], [1e9, " G"], [1e6, " M"], [1, ""]];
    const [scale, suffix] = steps.find(([size]) => Math.abs(value) >= size) ?? steps.at(-1);
    const own = ["", "count", "seconds", "bytes", "fraction"].includes(unit) ? "" : " " + unit;
    return (scale === 1 && Number.isInteger(value) ? value : +(value / scale).toPrecision(digits)) + suffix + own;
}

function changeOf(before, after) {
    return before === after ? 0 : (after - before) / Math.abs(before);
}

function signed(change) {
    const size = 100 * Math.abs(change);
    if (change > -1 && change <= -0.9)
        return `${Math.round(1 / (1 + change))} times less`;
    return Number.isNaN(change) ? "" : !Number.isFinite(change) ? "from 0" : change === 0 ? "0%"
         : (change > 0 ? "+" : "\u2212") + size.toFixed(size >= 9.95 ? 0 : size >= 0.995 ? 1 : 2) + "%";
}

function verdictOf(series, change) {
    return change > 0 || series.rise === "changed" ? series.rise : series.rise === "regressed" ? "improved" : "regressed";
}
