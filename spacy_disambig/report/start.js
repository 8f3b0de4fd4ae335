// Draws the page for the first time, and connects its parts.

function drawTotals(dialogues, readings) {
  const errors = allTurns.filter((turn) => turn.notes.error).length;
  const unlinked = readings.filter(({ status }) => status === "unlinked").length;
  document.title = byId("title").textContent = data.title;
  byId("totals").textContent = [
    dialogues.length && counted(dialogues.length, "dialogue"),
    counted(allTurns.length, "turn") + (data.isCut ? " (the start of a longer log)" : ""),
    counted(readings.length - unlinked, "mention"),
    unlinked && counted(unlinked, "unlinked phrase"),
    errors && counted(errors, "bad line"),
  ].filter(Boolean).join(" · ");
}

function start() {
  const readings = readingsOf(allTurns);
  const dialogues = [...new Set(allTurns.map((turn) => turn.dialogue))].filter(Boolean);
  drawTotals(dialogues, readings);
  // In one column, four open charts would push the dialogues off the screen.
  for (const chart of document.querySelectorAll(".overview details")) chart.open = innerWidth > 560;
  startForm(dialogues, readings);
  startPicker();
  const clicks = {
    review: startReview,
    select: startSelecting,
    discard: discardLabels,
    close: closeDetails,
    "download-labels": downloadLabels,
    "download-csv": downloadCsv,
    skip: (event) => {
      event.preventDefault(); // the address holds the view
      form.focus();
    },
  };
  for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
  document.addEventListener("keydown", press);
  document.addEventListener("selectionchange", readSelection);
  document.addEventListener("mouseup", () => selection && !getSelection().isCollapsed && revealSelection());
  addEventListener("storage", followOtherTab);
  addEventListener("popstate", readAddress);
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
  loadLabels();
  drawProgress();
  readAddress();
}

start();
