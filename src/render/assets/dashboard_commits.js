// The dashboard's commits: their verdicts, their ancestry, and the names by which people ask for them.
// COMMITS is always the site's whole list, oldest first.

// By a commit's index: how many of its series only recovered, and how many with no good direction changed.
const rareCounts = new Map(data.rareCounts.map(([index, recovered, changed]) => [index, {recovered, changed}]));

function commitVerdict(broken, measured, compared, {regressed, improved, recovered, changed}) {
    if (broken)
        return "broken";
    if (!measured)
        return "not measured";
    if (!compared)
        return "first shown";
    if (regressed)
        return improved ? "mixed" : "regressed";
    if (improved)
        return "improved";
    if (recovered)
        return "recovered";
    return changed ? "changed" : "unchanged";
}

// `parent` is an index in the list of commits. The four numbers after `mainline` count series, and `better` includes
// those that only recovered.
function commitOf(row) {
    const [index, id, subject, author, tags, time, parent, mainline,
           measured, compared, regressed, better, broken] = row;
    const {recovered, changed} = rareCounts.get(index) ?? {recovered: 0, changed: 0};
    const counts = {regressed, improved: better - recovered, recovered, changed};
    return {
        index, id, subject, author, time, parent, mainline, measured, counts, broken,
        short: id.slice(0, 10),
        tags: tags ? tags.split(", ") : [],
        date: formatDate(time),
        verdict: commitVerdict(broken, measured, compared, counts),
    };
}

// Gives COMMIT and its ancestors along first parents, newest first.
function firstParents(commits, commit) {
    const chain = [];
    for (; commit; commit = commits[commit.parent])
        chain.push(commit);
    return chain;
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

function newestMeasured(commits) {
    return commits.findLast(commit => commit.measured && commit.mainline) ??
           commits.findLast(commit => commit.measured);
}

function taggedCommit(commits, tag) {
    return commits.find(commit => commit.tags.includes(tag));
}

// NAME is HEAD, which is the site's newest commit, or a tag, or the start of an ID.
function namedCommit(commits, name) {
    if (name === "HEAD" || name === "@")
        return commits.at(-1);
    const tagged = taggedCommit(commits, name);
    if (tagged)
        return tagged;
    const found = commits.filter(commit => name && commit.id.startsWith(name.toLowerCase()));
    if (found.length > 1)
        throw new Error(`"${name}" is the start of ${found.length} commits' IDs. Give more of it.`);
    if (!found.length)
        throw new Error(`There is no commit or tag "${name}" here. Give HEAD, HEAD~3, a tag, or the start of an ID.`);
    return found[0];
}

// REVISION is a name, followed by any of git's steps to a first parent: ~, ~3, ^ and ^1.
function findCommit(commits, revision) {
    const [, name, suffix] = revision.match(/^(.*?)((?:[~^]\d*)*)$/s);
    const chain = firstParents(commits, namedCommit(commits, name));
    let distance = 0;
    for (const [, sign, digits] of suffix.matchAll(/([~^])(\d*)/g)) {
        const steps = Number(digits || 1);
        if (sign === "^" && steps > 1)
            throw new Error(`"${revision}": this site follows only first parents. Give the commit's ID.`);
        distance += steps;
    }
    if (distance >= chain.length)
        throw new Error(`"${revision}" is too far back: ${name} has ${counted(chain.length - 1, "ancestor")} here.`);
    return chain[distance];
}

// RANGE is A..B, where a missing end means HEAD. Gives A, and then B's first parents since A, oldest first.
// Each is {name, commit}, and the two ends keep the names that they were given.
function findRange(commits, range) {
    const names = range.split("..").map(name => name || "HEAD");
    if (names.length !== 2 || range.includes("..."))
        throw new Error(`"${range}": a range has two dots, as in HEAD~5..HEAD.`);
    const [older, newer] = names.map(name => ({name, commit: findCommit(commits, name)}));
    const excluded = new Set(firstParents(commits, older.commit));
    const since = firstParents(commits, newer.commit).filter(commit => !excluded.has(commit));
    if (!since.length || newer.commit.index < older.commit.index)
        throw new Error(`The range ${range} holds no commit. The older end comes first.`);
    const between = since.slice(1).reverse().map(commit => ({name: commit.tags[0] ?? commit.short, commit}));
    return [older, ...between, newer];
}
