// Runs on every page, so that a stray click or a change of page loses nothing that was typed.
export default function () {
  if (document.body.dataset.keepsWork) return;
  document.body.dataset.keepsWork = "loaded";
  keepChatDraft();
  keepPickedFiles();
  guardUnsavedText();
  ignoreSecondClicks();
  explainRefusedUploads();
}

// Streamlit shows only the status of an upload that the server refused, so server/uploads.py also
// leaves the reason in a cookie.
function explainRefusedUploads() {
  new PerformanceObserver((requests) => {
    if (!requests.getEntries().some(({ name }) => name.includes("/_stcore/upload_file/"))) return;
    const reason = document.cookie.match(/playground_refusal=([^;]+)/)?.[1];
    if (!reason) return;
    alert(decodeURIComponent(reason));
    document.cookie = "playground_refusal=; Path=/; Max-Age=0"; // After the alert: once for a batch of files.
  }).observe({ type: "resource" });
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

// Nor does it hear of the box's files until then. They go with the box on a change of page, and with the
// session on a restart, so the tab keeps them and picks them again.
function keepPickedFiles() {
  const BOX = "[data-testid=stChatInput]";
  const picked = new Map();
  let box, lastState, shown = [], wasConnected = true;
  const note = ({ target, dataTransfer, clipboardData }) => {
    if (!target.closest?.(BOX)) return;
    for (const file of (dataTransfer ?? clipboardData ?? target).files ?? []) picked.set(file.name, file);
  };
  for (const type of ["change", "drop", "paste"]) addEventListener(type, note, true);

  const pickAgain = (names) => {
    const files = new DataTransfer(), input = box.querySelector("input[type=file]");
    for (const name of names) if (picked.has(name)) files.items.add(picked.get(name));
    if (!input || !files.files.length) return;
    input.files = files.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const follow = () => {
    const app = document.querySelector("[data-testid=stApp]").dataset;
    const now = document.querySelector(".st-key-toolbar") && document.querySelector(BOX);
    if (app.testConnectionState !== "CONNECTED") wasConnected = false;
    if (!now?.querySelector("input[type=file]") || app.testConnectionState !== "CONNECTED") return;
    if (now === box && wasConnected) {
      shown = [...now.querySelectorAll("[data-testid=stFileChip]:not([aria-invalid]) [data-testid=stFileChipName]")]
        .map((chip) => chip.title);
    } else if (app.testScriptState === "notRunning" && (wasConnected || app.testScriptState !== lastState)) {
      for (const button of now.querySelectorAll("[data-testid=stFileChipDeleteBtn] button")) button.click();
      [box, wasConnected] = [now, true];
      setTimeout(pickAgain, 0, shown); // The box is laid out anew once its files are gone.
    }
    lastState = app.testScriptState;
  };
  const states = ["data-test-connection-state", "data-test-script-state"];
  new MutationObserver(follow).observe(document.body, { subtree: true, childList: true, attributeFilter: states });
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
  const acts = ".stButton button, .stFormSubmitButton button, .cp-clickable button, .cp-grid button";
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
