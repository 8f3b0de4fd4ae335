// The keyboard.

const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const onChosen = (action) => () => view.chosen && action(view.chosen);

const ACTIONS = {
  y: onChosen((phrase) => !isMissed(phrase) && labelChosen(confirmationOf(phrase))),
  n: onChosen(() => labelChosen(NONE)),
  e: onChosen(openPicker),
  a: onChosen(confirmTurn),
  x: onChosen(removeLabel),
  z: undo,
  w: startSelecting,
  r: startReview,
  s: toggleDialogue,
  d: downloadLabels,
  "/": () => form.elements.text.select(),
  "?": closeDetails,
};
for (let number = 1; number <= NUMBERED; number++) {
  ACTIONS[number] = onChosen(({ reading }) => {
    const candidate = reading.candidates[number - 1];
    if (candidate) labelChosen(linkTo([candidate.id]));
  });
}

// Where a keyboard has another alphabet, or digits only with Shift, the key's place counts.
function actionFor({ key, code }) {
  if (Object.hasOwn(ACTIONS, key.toLowerCase())) return ACTIONS[key.toLowerCase()];
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase();
  return /^[a-z]$/i.test(key) || !place ? undefined : ACTIONS[place];
}

// Returns whether the key was one of the list's.
function pressInTurns(event) {
  const { key, target } = event;
  const focused = [...phraseElements].find(([, element]) => element === target)?.[0];
  if (Object.hasOwn(ARROWS, key)) {
    if (selection) moveSelection(event);
    else if (view.chosen || focused) move(ARROWS[key], view.chosen ?? focused);
    else if (firstFitting()) goTo(firstFitting());
  } else if (key === "Enter" && selection) {
    openPicker();
  } else if ((key === "Enter" || key === " ") && focused) {
    choose(focused);
    byId("panel").focus({ preventScroll: true });
  } else if (key === "Escape") {
    closeDetails();
  } else {
    return false;
  }
  return true;
}

function press(event) {
  const { target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest("input, select, dialog")) return;
  const action = actionFor(event);
  const isForTurns = byId("turns").contains(target) || (target === document.body && /^Arrow(Left|Right)/.test(event.key));
  if (action) {
    if (!event.repeat) action(); // a held key must not label a page of phrases unseen
  } else if (event.key === "Escape" && byId("panel").contains(target) && view.chosen) {
    returnTo(view.chosen);
  } else if (!(isForTurns && pressInTurns(event))) {
    return;
  }
  event.preventDefault();
}
