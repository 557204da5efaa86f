// The page of an explanation: its findings, and a flame graph coloured by what grew.

const MORE_COLOUR = [240, 130, 90];
const LESS_COLOUR = [100, 170, 230];
const SAME_COLOUR = [221, 225, 229];

// Scales a profile to the seconds of one run, and drops the addresses of local code, which differ between builds.
function comparable(profile) {
    return {...profile, frames: profile.frames.map(name => name.replace(/<local\+\w+>/, "<local>")),
            stacks: profile.stacks.map(([weight, ...rest]) => [weight * profile.scale, ...rest])};
}

// A flame graph that is coloured by how each node differs from the node with the same stack in the OTHER profile.
class DifferentialGraph extends FlameGraph {
    constructor(profile, other) {
        super(profile);
        this.other = other;
    }

    rebuild(inverted) {
        this.otherRoot = flameTree(this.other, inverted);
        super.rebuild(inverted);
    }

    counterpart(node) {
        return node.parent ? this.counterpart(node.parent)?.children.get(node.name) : this.otherRoot;
    }

    colour(node) {
        const before = this.counterpart(node)?.weight || 0;
        const strength = Math.abs(node.weight - before) / Math.max(node.weight, before);
        const target = node.weight > before ? MORE_COLOUR : LESS_COLOUR;
        return `rgb(${SAME_COLOUR.map((part, i) => Math.round(part + (target[i] - part) * strength))})`;
    }

    describe(node) {
        return `${node.name}: ${seconds(node.weight)} a run, against ${seconds(this.counterpart(node)?.weight || 0)}`;
    }

    legendEntries() {
        return [
            [`rgb(${MORE_COLOUR})`, `more than in ${this.other.name}`],
            [`rgb(${SAME_COLOUR})`, "the same"],
            [`rgb(${LESS_COLOUR})`, "less"],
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
    const share = finding.share ? ` (${Math.round(100 * finding.share)}%)` : "";
    main.append(element("section", {className: "finding"},
                        element("h2", {}, finding.id + share),
                        element("p", {}, finding.text),
                        element("p", {}, element("strong", {}, "Next: "), finding.next)));
}
if (data.differs)
    main.append(growthTable("activity, in one run", data.activities));
if (data.functions.length)
    main.append(growthTable("function", data.functions));
if (data.classes.length)
    main.append(byteChanges("live heap", data.classes));
if (data.allocators.length)
    main.append(byteChanges("allocation, in one run", data.allocators));
if (data.sampled.length === data.sides.length) {
    const [slow, fast] = data.sampled.map(comparable).sort((a, b) => flameTree(b).weight - flameTree(a).weight);
    main.append(element("h2", {}, `Flame graph of ${slow.name}`));
    const graph = fast ? new DifferentialGraph(slow, fast) : new FlameGraph(slow);
    graph.mount(main);
}
