// The controls above a view. A control never redraws anything itself: it changes the URL, and the view is then drawn
// again.
//
// A view only describes its controls, each as {id, make, update}. The elements outlive a redraw, and with them the
// focus, the caret and any half-typed word.

// After a pause this long, a key starts a new word in a menu.
const TYPING_PAUSE_MS = 1500;

const controlBar = element("div", {className: "controls", id: "controls"});

function showControls(controls) {
    const existing = new Map([...controlBar.children].map(node => [node.dataset.control, node]));
    const nodes = controls.map(control => {
        const node = existing.get(control.id) ?? control.make();
        existing.delete(control.id);
        node.dataset.control = control.id;
        control.update(node);
        return node;
    });
    existing.forEach(node => node.remove());
    // An element that is moved loses the focus, so those that are in place are left alone.
    nodes.forEach((node, i) => {
        if (controlBar.children[i] !== node)
            controlBar.insertBefore(node, controlBar.children[i] ?? null);
    });
}

function labelled(text, input) {
    return element("label", {}, element("span", {}, text), input);
}

// Finds the entry that TYPED starts, or else the first that has all of its words.
function findOption(select, typed) {
    const options = [...select.options];
    const hasWords = wordMatcher(typed);
    return options.find(option => option.text.toLowerCase().startsWith(typed.toLowerCase())) ??
           options.find(option => hasWords(option.text));
}

// A browser finds an entry only by its start, which hundreds of benchmarks may share. This finds it by any part, and
// shows what has been typed.
function findByTyping(label, select) {
    const hint = element("output", {className: "typed"});
    let typed = "";
    let startTime = 0;
    let timer;
    const forget = () => {
        typed = "";
        hint.value = "";
    };
    label.append(hint);
    select.onblur = forget;
    select.onkeydown = event => {
        const erases = event.key === "Backspace" && typed;
        // A space that starts no word opens the menu, as usual.
        const types = event.key.length === 1 && (typed || event.key !== " ");
        if (hasShortcutModifier(event) || !(erases || types))
            return;
        event.preventDefault();
        if (!typed)
            startTime = event.timeStamp;
        typed = erases ? typed.slice(0, -1) : typed + event.key;
        clearTimeout(timer);
        timer = setTimeout(forget, TYPING_PAUSE_MS);
        const option = findOption(select, typed);
        hint.value = option ? typed : `${typed} (no such entry)`;
        if (option && typed) {
            option.selected = true;
            select.choose(`${select.id} ${startTime}`);
        }
    };
}

// A menu that sets one KEY of the state. Each choice is a text, or [value, text]. Choosing also removes the key CLEARS.
function menu(text, key, choices, chosen, {clears} = {}) {
    const pairs = choices.map(choice => Array.isArray(choice) ? choice : [choice, choice]);
    return {
        id: key,
        make() {
            const select = element("select", {id: key, onchange: () => select.choose()});
            select.choose = typing => adjust({[key]: select.value, ...(clears && {[clears]: ""})}, typing);
            const label = labelled(text, select);
            findByTyping(label, select);
            return label;
        },
        update({control: select}) {
            const listed = JSON.stringify(pairs);
            if (select.listed !== listed)
                select.replaceChildren(...pairs.map(([value, name]) => element("option", {value}, name)));
            select.listed = listed;
            select.value = chosen;
        },
    };
}

// A text box that sets one KEY of the state when it is left or Enter is pressed. A LIVE one does so at each key.
function field(text, key, value, {placeholder, live}) {
    return {
        id: key,
        make() {
            const input = element("input", {
                id: key, placeholder, spellcheck: false, autocomplete: "off", autocapitalize: "off",
            });
            if (live)
                input.oninput = () => adjust({[key]: input.value}, key);
            else
                input.onchange = () => {
                    const text = input.value.trim();
                    // An empty box means the default, which may be what the view shows already.
                    input.value = text || input.stated;
                    adjust({[key]: text});
                };
            return labelled(text, input);
        },
        // The text is replaced only when the state has a new one, since the visitor may be editing it.
        update({control: input}) {
            if (input.stated !== value && input.value !== value)
                input.value = value;
            input.stated = value;
        },
    };
}

// The text box that narrows a view to the benchmarks with certain words in their names.
function onlyField(state) {
    return field("Only", "only", state.only ?? "", {placeholder: "any words", live: true});
}

// A group of buttons, each of which is [id, text, action].
function buttons(id, entries) {
    return {
        id,
        make: () => element("div", {className: "buttons"},
                            ...entries.map(([id, text]) => element("button", {id}, text))),
        update: group => entries.forEach(([, , action], i) => { group.children[i].onclick = action; }),
    };
}
