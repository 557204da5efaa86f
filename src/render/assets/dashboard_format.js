// Turns the dashboard's figures, changes and dates into text.

// For each unit: its multiples and their suffixes, largest first.
const SCALES = new Map([
    ["seconds", [[1, " s"], [1e-3, " ms"], [1e-6, " \u00b5s"], [1e-9, " ns"], [1e-12, " ps"]]],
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
    // Rounding comes first, so that 999.99 ns is 1 microsecond. Zero is in the plain unit.
    const magnitude = Math.abs(rounded(value)) || 1;
    const [scale, suffix] = scales.find(([size]) => magnitude >= size) ?? scales.at(-1);
    const number = scale === 1 && Number.isInteger(value) ? value : rounded(value / scale);
    const ownUnit = KNOWN_UNITS.includes(unit) ? "" : " " + unit;
    return number + suffix + ownUnit;
}

function changeOf(before, after) {
    return before === after ? 0 : (after - before) / Math.abs(before);
}

// CHANGE is a fraction of the size of BEFORE. A negative figure that falls gets larger, and so is never "times less".
function formatChange(change, before) {
    if (Number.isNaN(change))
        return "";
    if (change > -1 && change <= -0.9 && !(before < 0))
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

function changeText(before, after) {
    return formatChange(changeOf(before, after), before);
}

// TIME is in seconds since 1970, and is shown in UTC.
function formatDate(time, {withClock} = {}) {
    const text = new Date(1000 * time).toJSON() ?? "";
    return withClock ? text.slice(0, 16).replace("T", " ") : text.slice(0, 10);
}

function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
