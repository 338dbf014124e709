// Keys press the page's own buttons. A clicker sends PageUp and PageDown.
const keyed = (key) => document.querySelector(`.st-key-${key} :--button`);
const plain = (name) => document.querySelector(`[data-button=${name}]`);
const back = () => keyed("lesson_back") ?? plain("back");
const next = () => keyed("lesson_reveal") ?? keyed("lesson_onward") ?? plain("next");
const BUTTONS = {
  ArrowLeft: back,
  PageUp: back,
  ArrowRight: next,
  PageDown: next,
  Escape: () => keyed("leave_presenter"),
};
const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true]";
const USES_ARROWS = `:--tab, :--radio, [type=radio]`;

export default function () {
  let reachedByTab = false;

  function isForTarget({ target, key }) {
    // The focus stays in the chat input after a turn, and a clicker must still work then.
    if (target.matches(`:--turn-input`)) return target.value !== "";
    if (key.startsWith("Page") && target.matches("input")) return false; // so it does in a box just chosen from
    return target.matches(FIELDS) || (reachedByTab && key.startsWith("Arrow") && target.matches(USES_ARROWS));
  }

  function onKey(event) {
    if (event.key === "Tab") reachedByTab = true;
    const button = BUTTONS[event.key]?.();
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const covered = document.querySelector(`:--dialog, :--open-list, :--open-menu`);
    if (!button || modified || covered || isForTarget(event)) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  }

  window.ctxvizKeys?.abort(); // the script may run again without having been cleaned up
  const listening = (window.ctxvizKeys = new AbortController());
  const options = { capture: true, signal: listening.signal };
  document.addEventListener("keydown", onKey, options);
  document.addEventListener("pointerdown", () => (reachedByTab = false), options);
  return () => listening.abort();
}
