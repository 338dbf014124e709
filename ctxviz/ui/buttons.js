// Reports clicks on the page's plain buttons, and presses Open for a file that is dropped on the page.
const find = (name) => document.querySelector(`[data-button="${name}"]`);
const buttonOf = ({ target }) => target.closest?.("[data-button]");
let pressed, watcher;

export default function ({ setTriggerValue }) {
  window.ctxvizButtons?.abort(); // the script may run again without having been cleaned up
  const listening = (window.ctxvizButtons = new AbortController());
  const options = { signal: listening.signal };

  function onClick(event) {
    const button = buttonOf(event);
    if (button) setTriggerValue("click", button.dataset.button);
  }

  document.addEventListener("click", onClick, options);
  document.addEventListener("mousedown", (event) => (pressed = buttonOf(event)), options);
  document.addEventListener("mouseup", finishPress, options);
  document.addEventListener("focusin", keepFocus, options);
  window.addEventListener("dragover", allowDrop, options);
  window.addEventListener("drop", openDropped, options);
  return () => listening.abort();
}

// A row that changes is drawn anew, and the browser makes no click of a press that began on the old one.
function finishPress(event) {
  const button = buttonOf(event);
  const isReplaced = pressed && !pressed.isConnected && pressed.dataset.button === button?.dataset.button;
  if (isReplaced && event.button === 0) button.click();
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
  dropped.items.add(event.dataTransfer.files[0]);
  const input = () => document.querySelector(`:--file-input`);
  if (!input()) find("open").click();
  for (let tries = 200; tries && !input(); tries--) await new Promise((wake) => setTimeout(wake, 50));
  if (!input()) return;
  input().files = dropped.files;
  input().dispatchEvent(new Event("change", { bubbles: true }));
}
