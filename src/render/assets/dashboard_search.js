// The search: the series and commits that have every word.

async function searchView(state, view) {
    view.subject = state.q;
    const matches = wordMatcher(state.q);
    const found = allSeries.filter(series => matches(series.title));
    let commits = [];
    if (data.folder) {
        const allCommits = await loadCommits();
        commits = allCommits.filter(({id, subject, author, tags}) => matches([id, subject, author, ...tags].join(" ")));
    }
    if (found.length)
        view.content.append(heading("Series"),
                            ...limitedTable([["series", "l wide"]], found, series => [seriesLink(series)]));
    if (commits.length)
        view.content.append(heading("Commits"), ...commitsTable(commits.reverse()));
    if (!found.length && !commits.length)
        view.content.append(element("p", {}, `Nothing matches "${state.q}".`));
}
