// Reports the keys that step back and forward. A clicker sends PageUp and PageDown.
const STEPS = { ArrowLeft: "<", PageUp: "<", ArrowRight: ">", PageDown: ">" };
const HAS_STEPS = ".st-key-lesson, [data-button=next]";
const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true]";
const USES_ARROWS = `:--tab, :--radio, [type=radio]`;

export default function ({ data: { clicker, obeyed }, setStateValue }) {
  if (window.ctxvizPressed?.clicker !== clicker) window.ctxvizPressed = { clicker, keys: "" };
  let reachedByTab = false;

  const report = () => setStateValue("pressed", { ...window.ctxvizPressed, at: Date.now() });

  // A run can be overtaken before it reads the presses, so those not yet obeyed are sent again.
  function remind() {
    const isIdle = document.querySelector(`:--app`)?.dataset.testScriptState === "notRunning";
    if (isIdle && window.ctxvizPressed.keys.length > obeyed) report();
  }

  function isForTarget({ target, key }) {
    // The focus stays in the chat input after a turn, and a clicker must still work then.
    if (target.matches(`:--turn-input`)) return target.value !== "";
    if (key.startsWith("Page") && target.matches("input")) return false; // so it does in a box just chosen from
    return target.matches(FIELDS) || (reachedByTab && key.startsWith("Arrow") && target.matches(USES_ARROWS));
  }

  function onKey(event) {
    if (event.key === "Tab") reachedByTab = true;
    const step = document.querySelector(HAS_STEPS) && STEPS[event.key];
    const leave = event.key === "Escape" && document.querySelector(`.st-key-leave_presenter :--button`);
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const covered = document.querySelector(`:--dialog, :--open-list, :--open-menu`);
    if (!(step || leave) || modified || covered || isForTarget(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (leave) return leave.click();
    window.ctxvizPressed.keys += step;
    report();
  }

  window.ctxvizKeys?.abort(); // the script may run again without having been cleaned up
  const listening = (window.ctxvizKeys = new AbortController());
  const options = { capture: true, signal: listening.signal };
  document.addEventListener("keydown", onKey, options);
  document.addEventListener("pointerdown", () => (reachedByTab = false), options);
  const reminding = setInterval(remind, 400);
  listening.signal.addEventListener("abort", () => clearInterval(reminding));
  return () => listening.abort();
}
