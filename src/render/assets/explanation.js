// The page of an explanation: its findings, and a flame graph coloured by what grew.

const MORE_COLOUR = [240, 130, 90];
const LESS_COLOUR = [100, 170, 230];
const SAME_COLOUR = [221, 225, 229];
const UNMATCHED_COLOUR = "#e4dcb0";

// Scales a profile to the seconds of one run.
function ofOneRun(profile) {
    return {...profile, stacks: profile.stacks.map(([weight, ...rest]) => [weight * profile.scale, ...rest])};
}

// Returns the time in and under each function, by its key, which is the same in every build.
function totalsByKey(profile) {
    const totals = new Map();
    for (const [weight, , ...frames] of profile.stacks)
        for (const key of new Set(frames.map(frame => profile.keys[frame])))
            totals.set(key, (totals.get(key) || 0) + weight);
    return totals;
}

function totalOf(profile) {
    return profile.stacks.reduce((sum, [weight]) => sum + weight, 0);
}

// A flame graph that is coloured by how each function's time differs in the OTHER profile. Functions are matched
// wherever they are called from, so a caller that was renamed or inlined does not affect those under it.
class DifferentialGraph extends FlameGraph {
    constructor(profile, other) {
        super(profile);
        this.other = other;
        this.keys = new Map(profile.frames.map((name, frame) => [name, profile.keys[frame]]));
        this.totals = totalsByKey(profile);
        this.otherTotals = totalsByKey(other);
    }

    // Returns the function's time here and in the other profile. The second is undefined if that never saw it.
    times(node) {
        if (!node.parent)
            return [node.weight, totalOf(this.other)];
        const key = this.keys.get(node.name);
        return [this.totals.get(key), this.otherTotals.get(key)];
    }

    colour(node) {
        const [now, before] = this.times(node);
        if (before === undefined)
            return UNMATCHED_COLOUR;
        const strength = Math.abs(now - before) / Math.max(now, before);
        const target = now > before ? MORE_COLOUR : LESS_COLOUR;
        return `rgb(${SAME_COLOUR.map((part, i) => Math.round(part + (target[i] - part) * strength))})`;
    }

    describe(node) {
        const [now, before] = this.times(node);
        const here = `${node.name}: ${this.amount(node.weight)} a run`;
        if (before === undefined)
            return `${here}, with no match in ${this.other.name}`;
        const key = node.parent ? this.keys.get(node.name) : node.name;
        return `${here} here. In all, ${key} takes ${this.amount(now)}, against ${this.amount(before)}`;
    }

    legendEntries() {
        return [
            [`rgb(${MORE_COLOUR})`, `more than in ${this.other.name}`],
            [`rgb(${SAME_COLOUR})`, "the same"],
            [`rgb(${LESS_COLOUR})`, "less"],
            [UNMATCHED_COLOUR, "no match: new, renamed or inlined"],
        ];
    }
}

function growthTable(title, items) {
    if (data.sides.length === 1)
        return table([title, "time"], "lr", items.map(item => [item.name, seconds(item.new)]));
    return table([title, "base", "new", "difference"], "lrrr", items.map(item => {
        const sign = item.new > item.base ? "+" : "";
        return [item.name, seconds(item.base), seconds(item.new), sign + seconds(item.new - item.base)];
    }));
}

main.append(element("p", {className: "closing"}, data.summary), ...warnings());
for (const finding of data.findings) {
    const share = finding.share_text ? ` (${finding.share_text})` : "";
    main.append(element("section", {className: "finding"},
                        element("h2", {}, finding.id + share),
                        element("p", {}, finding.text),
                        element("p", {}, element("strong", {}, "Next: "), finding.advice),
                        ...(finding.command ? [element("pre", {}, finding.command)] : [])));
}
if (data.differs && data.wall.length)
    main.append(growthTable("wall time, in one run", data.wall));
if (data.differs && data.cpu.length)
    main.append(growthTable("CPU time, in one run", data.cpu));
if (data.functions.length)
    main.append(growthTable("function", data.functions));
if (data.classes.length)
    main.append(byteChanges("live heap", data.classes));
if (data.allocators.length)
    main.append(byteChanges("allocation, in one run", data.allocators));
if (data.sampled.length === data.sides.length) {
    const [slow, fast] = data.sampled.map(ofOneRun).sort((a, b) => totalOf(b) - totalOf(a));
    main.append(element("h2", {}, `Flame graph of ${slow.name}`));
    const graph = fast ? new DifferentialGraph(slow, fast) : new FlameGraph(slow);
    graph.mount(main);
}
