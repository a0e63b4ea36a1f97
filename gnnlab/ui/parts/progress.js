// Tells the server what this browser remembers, and keeps what the student answers.
PROGRESS_SCRIPT

// An answer's button is gone once it is pressed, and the keyboard's focus with it.
function focusOn(selector, tries = 40) {
  const target = document.querySelector(selector);
  if (!target) return tries && setTimeout(() => focusOn(selector, tries - 1), 50);
  Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
}

export default function ({ data, setStateValue }) {
  const stored = progress.load();
  if (!data.told && (stored.last || Object.keys(stored.answers).length)) setStateValue("stored", stored);
  progress.save(data.changes);
  if (data.turn && data.turn !== window.gnnlabTurn) focusOn(data.focus);
  window.gnnlabTurn = data.turn;
}
