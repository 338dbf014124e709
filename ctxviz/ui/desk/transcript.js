// The chat is one block of HTML, escaped on the server. This only reports clicks on its buttons.
export default function ({ data, parentElement, setTriggerValue }) {
  const scroller = parentElement.querySelector(".cv-chat");
  if (scroller.shown !== data.html) {
    const { action, value, open } = scroller.contains(document.activeElement) ? document.activeElement.dataset : {};
    scroller.firstElementChild.innerHTML = scroller.shown = data.html;
    // The hint's Pin hands its focus to the message, which must not scroll the new answer away.
    const again = action && scroller.querySelector(`[data-action="${action}"][data-value="${value}"]`);
    if (action || open) focus(scroller, again, open ?? value);
    if (scroller.unfolding) scroller.querySelector(".cv-unfolded")?.scrollIntoView({ block: "nearest" });
    scroller.unfolding = false;
  }
  if (scroller.place !== data.place) {
    scroller.place = data.place;
    scroller.scrollTop = 0; // The box is reversed, so 0 is the newest turn.
  }
  scroller.onclick = ({ target }) => {
    const action = target.closest("[data-action]");
    if (action) {
      scroller.unfolding = action.dataset.action === "unfold";
      if (action.dataset.action === "edit") focusAfterDialog(scroller, action.dataset.value);
      return setTriggerValue("act", { action: action.dataset.action, value: action.dataset.value });
    }
    const card = target.closest("[data-open], .cv-brief, .cv-meta")?.closest(".cv-card");
    card?.querySelector("[data-open]")?.setAttribute("aria-expanded", card.classList.toggle("cv-open"));
  };
}

// A button that is gone or folded away hands its focus to its message, or else to the chat.
function focus(scroller, button, position) {
  const heir = button?.offsetParent ? button : scroller.querySelector(`[data-open="${position}"]`);
  (heir ?? scroller).focus({ preventScroll: true });
}

function focusAfterDialog(scroller, position) {
  let wasOpen = false;
  scroller.watcher?.disconnect();
  scroller.watcher = new MutationObserver(() => {
    const isOpen = Boolean(document.querySelector(`:--dialog`));
    if (wasOpen && !isOpen) {
      scroller.watcher.disconnect();
      focus(scroller, null, position);
    }
    wasOpen = isOpen;
  });
  scroller.watcher.observe(document.body, { childList: true, subtree: true });
}
