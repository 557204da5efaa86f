// Loads the dashboard's data, which render/history/dashboard.c writes.
//
// The data comes in parts, each a script that calls ghcPerfData. One part lists the commits, each history series has
// a part, and so has each chunk of consecutive commits. Here "series" always means a history series: one metric of
// one test over commits.

const LOAD_LIMIT_SECONDS = 30;

const allSeries = data.series.map(([title, test, metric, way, env, unit, threshold, verdictOfRise], id) =>
    ({id, title, test, metric, way, env, unit, threshold, verdictOfRise}));
const metrics = [...new Set(allSeries.map(series => series.metric))];

const arrivedParts = new Map(); // By name: the content of each part that has yet to be decoded.
const decodedParts = new Map(); // By name: a promise of each part that has been asked for.

class LoadError extends Error {
    constructor(name, reason) {
        super(`Cannot load ${data.folder}/${name}.js: ${reason}.`);
    }
}

// A page that holds its own data calls this before any part is asked for.
function ghcPerfData(name, ...content) {
    arrivedParts.set(name, content);
}

function runPartScript(name) {
    return new Promise((resolve, reject) => {
        const fail = reason => reject(new LoadError(name, reason));
        const onerror = () => fail("it is missing or out of reach, or the site has been updated");
        setTimeout(() => fail(`it has not arrived in ${LOAD_LIMIT_SECONDS} seconds`), 1000 * LOAD_LIMIT_SECONDS);
        document.head.append(element("script", {src: `${data.folder}/${name}.js`, onload: resolve, onerror}));
    });
}

async function decodePart(name, decode) {
    if (!arrivedParts.has(name))
        await runPartScript(name);
    // A script that is empty or cut short loads without a failure, but has given no content.
    const content = arrivedParts.get(name);
    arrivedParts.delete(name);
    try {
        return decode(...content);
    } catch {
        throw new LoadError(name, "it is damaged, so the site must be made or copied again");
    }
}

// Gives what DECODE makes of the part's content. A failure is not remembered, so the next view tries again.
function loadPart(name, decode) {
    if (!decodedParts.has(name)) {
        const part = decodePart(name, decode);
        decodedParts.set(name, part);
        part.catch(() => decodedParts.delete(name));
    }
    return decodedParts.get(name);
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

function loadCommits() {
    return loadPart("commits", rows => rows.map(commitOf));
}

// Gives a commit's message, its log, and its readings by the ID of their series. COMMIT may be undefined.
async function loadCommit(commit) {
    if (!commit)
        return {readings: new Map()};
    const decode = (texts, ...packed) =>
        texts.map(([body, log], i) => ({body, log, unpacked: unpackReadings(packed[i])}));
    const chunk = await loadPart(`commits-${Math.floor(commit.index / data.chunk)}`, decode);
    const {body, log, unpacked} = chunk[commit.index % data.chunk];
    const readings = new Map(unpacked.map(({id, mean, detail, counts}) =>
        [id, {series: allSeries[id], mean, change: detail, counts}]));
    return {body, log, readings};
}

// Gives the verdicts at COMMIT that the sign of a change does not tell, such as recoveries, by the ID of their series.
async function loadVerdicts(commit) {
    const all = await loadPart("verdicts", rows => rows.map(([index, id, verdict]) => ({index, id, verdict})));
    return new Map(all.filter(({index}) => index === commit.index).map(({id, verdict}) => [id, verdict]));
}

// Gives the change points and the readings of a series. The `index` of each is that of its commit.
function loadSeries(series) {
    return loadPart(`series-${series.id}`, (points, packed) => ({
        points,
        readings: unpackReadings(packed).map(({id, mean, detail}) => ({index: id, mean, margin: detail})),
    }));
}

// Gives the reading at COMMIT, or else at its nearest ancestor that has one, as {commit, mean}.
function readingAtOrBefore(commits, commit, meansByIndex) {
    while (commit && !meansByIndex.has(commit.index))
        commit = commits[commit.parent];
    return {commit, mean: meansByIndex.get(commit?.index)};
}

function meansOf(readings) {
    return new Map(readings.map(reading => [reading.index, reading.mean]));
}

// Says what a CHANGE that counts means for SERIES.
function verdictOf(series, change) {
    if (change > 0 || series.verdictOfRise === "changed")
        return series.verdictOfRise;
    return series.verdictOfRise === "regressed" ? "improved" : "regressed";
}

// A series' title ends with its way and environment in brackets, if the site has several. This gives that ending.
function settingOf(series) {
    return series.title.slice(`${series.test} ${series.metric}`.length);
}
