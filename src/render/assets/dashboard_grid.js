// The grid: one metric of every benchmark.

// Gives the metric that the state asks for, after adding its menu to the view.
function chooseMetric(state, view) {
    const metric = state.metric ?? metrics[0];
    view.controls.push(menu("Metric", "metric", metrics, metric));
    if (!metrics.includes(metric))
        throw new Error(`There is no metric "${metric}" here.`);
    return metric;
}

// The tiles are too small to name the tags, so they are named once for all.
function tagsKey(commits, range) {
    const tagged = taggedIn(commits, range);
    if (!tagged.length)
        return [];
    const names = tagged.map(commit => commit.tags.join(" and ")).join(", ");
    return [folded("tags", "The dashed lines are tags", faintNote(`From the left: ${names}.`))];
}

async function drawTile(box, series, commits, range) {
    try {
        const loaded = await loadSeries(series);
        if (box.isConnected)
            timelineChart(box, series, loaded, commits, range, {small: true});
    } catch (error) {
        box.replaceWith(failureNote(error));
    }
}

async function gridView(state, view) {
    const metric = chooseMetric(state, view);
    view.subject = metric;
    view.controls.push(onlyField(state));
    const commits = await loadCommits();
    const firstMeasured = commits.findIndex(commit => commit.measured);
    const range = rangeOf(state, commits, firstMeasured, commits.length - 1);
    view.controls.push(zoomButtons(commits, range));

    // A chart is loaded only when it scrolls into sight.
    const seriesOfBox = new Map();
    const observer = new IntersectionObserver(entries => {
        for (const {target: box} of entries.filter(entry => entry.isIntersecting)) {
            observer.unobserve(box);
            drawTile(box, seriesOfBox.get(box), commits, range);
        }
    });
    const isWanted = wordMatcher(state.only);
    const grid = element("div", {className: "grid"});
    for (const series of allSeries.filter(each => each.metric === metric && isWanted(each.title))) {
        const box = chartBox(series.title);
        const timeline = {view: "timeline", series: series.title, from: state.from, to: state.to};
        const title = link(series.test + settingOf(series), timeline);
        seriesOfBox.set(box, series);
        grid.append(element("div", {}, title, box));
        observer.observe(box);
    }
    if (seriesOfBox.size)
        view.content.append(...tagsKey(commits, range), grid);
    else
        view.content.append(element("p", {}, `No benchmark with this metric has "${state.only}" in its name.`));
}
