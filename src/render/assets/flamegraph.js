// Draws flame graphs. A profile has `frames`, which are names, and `stacks`, each of the form
// [weight, activity, root, ..., leaf] with indexes into `frames`. Weights are in its `unit`.

const ROW_HEIGHT = 22; // In pixels.
const NARROWEST_SHARE = 0.001; // Narrower frames are not drawn.
const DOMINANT_SHARE = 0.75; // A frame takes an activity's colour if this much of it is that activity.

// All are light enough for dark text, and the commonest differ in lightness as well as in hue.
// The empty name is for profiles that have no activities.
const ACTIVITY_COLOURS = {
    "mutator": "#7cc0ee", "gc": "#f0a33c", "gc-wait": "#f8dfa8", "sanity": "#e48fbd",
    "profiling": "#b9a2ea", "allocation": "#ece46a", "scheduler": "#b5c4cf", "stm": "#7fdad6",
    "eventlog": "#d2b48c", "startup": "#c9e3b4", "foreign": "#5cc7a2", "kernel": "#ee8a6b",
    "runtime": "#e3b96f", "unknown": "#cfcfcf", "": "#f2bd72",
    "ready": "#e8c547", "blocked-mvar": "#d98ca6", "blocked-stm": "#a99be0", "blocked-delay": "#b8cfc0",
    "blocked-io": "#8fbf7f", "blocked-foreign": "#c9a27e", "blocked-other": "#bdb5ad",
};
const MIXED_COLOUR = "#d5dbe1";

function flameNode(name, parent) {
    return {name, parent, weight: 0, self: 0, children: new Map(), activities: new Map()};
}

function addWeight(node, activity, weight) {
    node.weight += weight;
    node.activities.set(activity, (node.activities.get(activity) || 0) + weight);
}

// Merges the stacks into a tree. An inverted tree starts from their leaves.
function flameTree(profile, inverted) {
    const root = flameNode("all", null);
    for (const [weight, activity, ...frames] of profile.stacks) {
        const names = frames.map(frame => profile.frames[frame]);
        if (inverted)
            names.reverse();
        let node = root;
        addWeight(root, activity, weight);
        for (const name of names) {
            if (!node.children.has(name))
                node.children.set(name, flameNode(name, node));
            node = node.children.get(name);
            addWeight(node, activity, weight);
        }
        node.self += weight;
    }
    return root;
}

// Returns the activity that dominates the node, or null if none does.
function activityOf(node) {
    const [activity, weight] = [...node.activities].sort((a, b) => b[1] - a[1])[0];
    return weight >= DOMINANT_SHARE * node.weight ? activity : null;
}

class FlameGraph {
    constructor(profile) {
        this.profile = profile;
        this.inverted = false;
        this.flames = element("div", {className: "flames"});
        this.status = element("p", {className: "status"});
        this.found = element("span", {className: "faint found"});
        this.search = element("input", {type: "search", placeholder: "Search functions", ariaLabel: "Search functions"});
        this.invert = element("button", {className: "invert", ariaPressed: "false"}, "Invert");
        this.reset = element("button", {className: "reset"}, "Reset zoom");
        this.search.oninput = () => this.draw();
        this.search.onkeydown = event => {
            if (event.key === "Escape")
                this.leaveSearch();
        };
        this.invert.onclick = () => this.rebuild(!this.inverted);
        this.reset.onclick = () => this.zoom(this.root);
        this.flames.onkeydown = event => {
            if (event.key === "Escape")
                this.zoom(this.root);
        };
    }

    mount(parent) {
        this.rebuild(false);
        const controls = element("div", {className: "controls"}, this.search, this.invert, this.reset, this.found);
        parent.append(controls, legend(this.legendEntries()), this.status, this.flames);
    }

    amount(weight) {
        const {unit, event} = this.profile;
        if (unit === "bytes")
            return bytes(weight);
        return unit === "seconds" ? seconds(weight) : `${Math.round(weight)} ${event || unit}`;
    }

    legendEntries() {
        const shares = [...this.root.activities].filter(([name]) => name).sort((a, b) => b[1] - a[1]);
        const entries = shares.map(([name, weight]) => [ACTIVITY_COLOURS[name], `${name} ${percent(weight / this.root.weight)}`]);
        return entries.length > 1 ? [...entries, [MIXED_COLOUR, "mixed"]] : entries;
    }

    colour(node) {
        return ACTIVITY_COLOURS[activityOf(node)] || MIXED_COLOUR;
    }

    describe(node) {
        const activity = activityOf(node);
        const self = this.inverted ? "" : `, self ${percent(node.self / this.root.weight)}`;
        return `${node.name}: ${this.amount(node.weight)}, ${percent(node.weight / this.root.weight)}${self}` +
               (activity ? ` (${activity})` : "");
    }

    rebuild(inverted) {
        this.inverted = inverted;
        this.invert.ariaPressed = String(inverted);
        this.root = flameTree(this.profile, inverted);
        this.zoom(this.root);
    }

    zoom(node) {
        const hadFocus = this.flames.contains(document.activeElement) || document.activeElement === this.reset;
        this.focus = node;
        this.reset.disabled = node === this.root;
        this.status.textContent = this.inverted ? "Leaves are at the top, and their callers below. Click a frame to zoom."
                                                : "Callers are at the top, and what they call below. Click a frame to zoom.";
        this.draw();
        if (hadFocus)
            this.focusBar.focus();
    }

    leaveSearch() {
        this.search.value = "";
        this.search.blur();
        this.draw();
    }

    matches(name) {
        return this.search.value !== "" && name.toLowerCase().includes(this.search.value.toLowerCase());
    }

    // Gives the nodes that lead to a match, even to one that is too narrow to be drawn. In an inverted tree, a
    // function's callers are below it.
    callersOfMatches() {
        const callers = new Set();
        const queue = this.search.value ? [...this.root.children.values()] : [];
        while (queue.length) {
            const node = queue.pop();
            const matches = this.matches(node.name);
            for (const child of node.children.values()) {
                queue.push(child);
                if (this.inverted && (matches || callers.has(node)))
                    callers.add(child);
            }
            if (matches && !this.inverted)
                for (let caller = node.parent; caller && !callers.has(caller); caller = caller.parent)
                    callers.add(caller);
        }
        return callers;
    }

    // Draws one frame. `left` and `width` are shares of the graph; `above` marks a frame above the zoomed one.
    bar(node, left, width, depth, above) {
        const bar = element("button", {title: this.describe(node)}, node.name);
        bar.classList.toggle("caller", above || this.callers.has(node));
        bar.classList.toggle("match", node !== this.root && this.matches(node.name));
        Object.assign(bar.style, {left: 100 * left + "%", width: 100 * width + "%", top: depth * ROW_HEIGHT + "px"});
        bar.style.setProperty("--flame", this.colour(node));
        bar.onclick = () => this.zoom(node);
        bar.onmouseenter = bar.onfocus = () => { this.status.textContent = bar.title; };
        this.flames.append(bar);
        this.depth = Math.max(this.depth, depth);
        return bar;
    }

    drawChildren(top, topDepth) {
        const queue = [[top, 0, topDepth]];
        while (queue.length) {
            let [node, left, depth] = queue.pop();
            for (const child of [...node.children.values()].sort((a, b) => b.weight - a.weight)) {
                const width = child.weight / top.weight;
                if (width < NARROWEST_SHARE)
                    break;
                this.bar(child, left, width, depth + 1, false);
                queue.push([child, left, depth + 1]);
                left += width;
            }
        }
    }

    draw() {
        const path = [];
        for (let node = this.focus; node; node = node.parent)
            path.unshift(node);
        this.depth = 0;
        this.callers = this.callersOfMatches();
        this.flames.replaceChildren();
        path.forEach((node, depth) => { this.focusBar = this.bar(node, 0, 1, depth, node !== this.focus); });
        this.drawChildren(this.focus, path.length - 1);
        this.flames.style.height = (this.depth + 1) * ROW_HEIGHT + "px";
        this.flames.classList.toggle("searching", this.search.value !== "");
        this.showMatchingShare();
    }

    showMatchingShare() {
        const matching = this.profile.frames.map(name => this.matches(name));
        let weight = 0;
        for (const [stackWeight, , ...frames] of this.profile.stacks)
            if (frames.some(frame => matching[frame]))
                weight += stackWeight;
        this.found.textContent = this.search.value ? `${percent(weight / this.root.weight)} of all is in or under a match` : "";
    }
}

for (const profile of data.profiles || []) {
    const section = element("section");
    const graph = new FlameGraph(profile);
    const total = profile.stacks.reduce((sum, [weight]) => sum + weight, 0);
    if (data.profiles.length > 1)
        section.append(element("h2", {}, profile.name));
    const ofCommand = profile.command ? ` of ${profile.command}` : "";
    const inSamples = profile.samples ? ` in ${profile.samples} samples` : "";
    section.append(element("p", {className: "faint"}, `${graph.amount(total)}${inSamples}${ofCommand}`));
    graph.mount(section);
    main.append(section);
}
