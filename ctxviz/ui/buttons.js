// Reports clicks on the page's plain buttons, makes a double click on any button one click, and presses
// Open for a file that is dropped on the page.
const find = (name) => document.querySelector(`[data-button="${name}"]`);
const buttonOf = ({ target }) => target.closest?.("[data-button]");
const STEPS = ["back", "next"];
const CONTROLS = `:--button, summary, label`;
// Those that people press again and again on purpose.
const STEPPERS = `[data-button=back], [data-button=next], .st-key-lesson_back, .st-key-lesson_onward`;
const DOUBLE_TAP = { least: 30, most: 400, pixels: 24 }; // a label passes its click on sooner than `least`
const STEPS_RESENT_FOR = 10_000;
let pressed, watcher, lastPress;
let steps = [];

export default function ({ setTriggerValue }) {
  window.ctxvizButtons?.abort(); // the script may run again without having been cleaned up
  const listening = (window.ctxvizButtons = new AbortController());
  const options = { signal: listening.signal };

  function onClick(event) {
    const button = buttonOf(event);
    if (!button) return;
    const name = button.dataset.button;
    if (!STEPS.includes(name)) return setTriggerValue("click", name);
    const now = Math.max(Date.now(), (steps.at(-1)?.[0] ?? 0) + 1);
    steps = [...steps.filter(([time]) => now - time < STEPS_RESENT_FOR), [now, name]];
    setTriggerValue("click", { steps });
  }

  window.addEventListener("click", markRepeat, { ...options, capture: true });
  document.addEventListener("click", (event) => event.isRepeat && event.stopPropagation(), { ...options, capture: true });
  document.addEventListener("click", onClick, options);
  document.addEventListener("mousedown", (event) => (pressed = buttonOf(event)), options);
  document.addEventListener("mouseup", finishPress, options);
  document.addEventListener("focusin", keepFocus, options);
  window.addEventListener("dragover", allowDrop, options);
  window.addEventListener("drop", openDropped, options);
  return () => listening.abort();
}

// The second click may land on whatever took the first button's place, or beside a dialog that it opened.
function isRepeat(event) {
  if (!lastPress) return false;
  if (event.pointerType !== "touch") return event.detail > 1;
  const after = event.timeStamp - lastPress.timeStamp;
  const away = Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY);
  return after > DOUBLE_TAP.least && after < DOUBLE_TAP.most && away < DOUBLE_TAP.pixels;
}

function markRepeat(event) {
  const control = event.target.closest?.(CONTROLS);
  if (!isRepeat(event)) {
    if (event.isTrusted && event.detail) notePress(event, control);
    return;
  }
  event.preventDefault();
  event.isRepeat = true;
  // Streamlit's buttons press themselves unless the document has seen the click, so those stop there.
  if (!control) event.stopImmediatePropagation();
}

function notePress(event, control) {
  if (control && event.target === control.control) return; // a label passing its click on
  const isStepper = control?.closest(STEPPERS) || control?.closest(`:--element`)?.querySelector("[type=number]");
  lastPress = control && !isStepper ? event : null;
}

// A row that changes is drawn anew, and the browser makes no click of a press that began on the old one.
function finishPress(event) {
  const button = buttonOf(event);
  const isReplaced = pressed && !pressed.isConnected && pressed.dataset.button === button?.dataset.button;
  if (!isReplaced || event.button !== 0 || isRepeat(event)) return;
  notePress(event, button);
  button.click();
}

// That would also send a keyboard's focus back to the top of the page.
function keepFocus(event) {
  watcher?.disconnect();
  const button = buttonOf(event);
  if (!button) return;
  watcher = new MutationObserver(() => {
    if (button.isConnected) return;
    watcher.disconnect();
    const again = find(button.dataset.button);
    const heir = again?.disabled ? again.parentElement.querySelector(":enabled") : again;
    if (document.activeElement === document.body) heir?.focus({ preventScroll: true });
  });
  watcher.observe(button.closest(`:--element`), { childList: true, subtree: true });
}

function allowDrop(event) {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
}

async function openDropped(event) {
  if (!event.dataTransfer.files.length || event.target.closest(".st-key-upload")) return;
  event.preventDefault();
  const dropped = new DataTransfer();
  for (const file of event.dataTransfer.files) dropped.items.add(file);
  const input = () => document.querySelector(`:--file-input`);
  if (!input()) find("open").click();
  for (let tries = 200; tries && !input(); tries--) await new Promise((wake) => setTimeout(wake, 50));
  if (!input()) return;
  input().files = dropped.files;
  input().dispatchEvent(new Event("change", { bubbles: true }));
}
