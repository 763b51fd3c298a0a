// Runs on every page, so that a stray click or a change of page loses nothing that was typed.
export default function () {
  if (document.body.dataset.keepsWork) return;
  document.body.dataset.keepsWork = "loaded";
  keepChatDraft();
  guardUnsavedText();
  ignoreSecondClicks();
  explainRefusedUploads();
}

// Streamlit shows only the status of an upload that the server refused. See server/upload_limit.py.
function explainRefusedUploads() {
  const send = XMLHttpRequest.prototype.send;
  let dismissedAt = -Infinity;
  XMLHttpRequest.prototype.send = function (body) {
    this.addEventListener("load", () => {
      const isRefusal = this.status === 413 && this.responseText.startsWith("This server");
      if (!isRefusal || performance.now() - dismissedAt < 2000) return; // Once for a batch of files.
      alert(this.responseText);
      dismissedAt = performance.now();
    });
    send.call(this, body);
  };
}

// Streamlit hears of the chat box's text only when it is sent, so the tab has to remember it.
function keepChatDraft() {
  let box, name;
  const remember = () => {
    try {
      if (box) sessionStorage.setItem(name, box.value);
    } catch {
      // Storage is full or switched off. The page must still work.
    }
  };
  const follow = () => {
    const shown = document.querySelector("[data-testid=stChatInputTextArea]");
    const place = document.querySelector(".st-key-toolbar") ? "chat-draft" : "lesson-draft";
    if (shown === box && place === name) return;
    remember();
    [box, name] = [shown, place];
    const draft = box && sessionStorage.getItem(name);
    if (!draft || box.value) return;
    // React ignores a value that is set on the element itself.
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, draft);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  addEventListener("pagehide", remember);
  new MutationObserver(follow).observe(document.body, { subtree: true, childList: true });
  follow();
}

// Most fields are saved as they are left. Those in a form, or in a container whose key starts with
// "unsaved", wait for a button. While one has been changed, only ✕ dismisses its dialog.
function guardUnsavedText() {
  const fields = "[role=dialog] :is([data-testid=stForm], [class*=st-key-unsaved]) :is(textarea, [type=text])";
  const before = new WeakMap();
  document.addEventListener("focusin", ({ target }) => before.has(target) || before.set(target, target.value));
  const isChanged = (field) =>
    field.role !== "combobox" && field.value && before.has(field) && before.get(field) !== field.value;
  const hold = (event) => {
    const dialog = [...document.querySelectorAll(fields)].find(isChanged)?.closest("[role=dialog]");
    if (!dialog || dialog.querySelector("[aria-expanded=true]:is([role=combobox], button)")) return;
    const dismisses = event.key ? event.key === "Escape" && !event.isComposing : event.target.contains(dialog);
    if (!dismisses || (!event.key && event.target === dialog)) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    dialog.dataset.unsaved = "Your text is not saved yet. To discard it, close with ✕.";
  };
  for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "keydown"]) {
    addEventListener(type, hold, true);
  }
}

// The page may be redrawn between the two clicks of a double click, and the second would then hit
// whatever has moved under the pointer: the next row's Delete, or the backdrop of a new dialog.
function ignoreSecondClicks() {
  const acts = ".stButton button, .stFormSubmitButton button, .cp-clickable button";
  const steps = "[class*=st-key-slide-] *, .cp-pager, [data-action^='up:'], [data-action^='down:']";
  let acted = false;
  addEventListener("click", (event) => {
    if (event.detail < 2) {
      const button = event.target.closest(acts);
      acted = Boolean(button) && !button.matches(steps) && !/(Undo|Redo)$/.test(button.textContent);
    } else if (acted) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
  }, true);
}
