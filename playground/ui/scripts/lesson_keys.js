// Turns the presenter's slides with the arrow keys and a clicker's Page Up and Page Down.
// A control keeps the focus once it is used, so only typing, an open list or a panel takes the keys.
export default function () {
  const buttons = { ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next" };
  let editing = null;
  const noteEditing = (event) => { editing = event.target; };
  const turn = (event) => {
    const name = buttons[event.key], target = event.target;
    if (event.key === "Enter") editing = null;
    if (!name || event.repeat || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const isField = target === editing && target.matches("input:not([role=combobox], [type=checkbox], [type=radio])");
    const movesCaret = event.key.startsWith("Arrow") && target.value && (isField || target.matches("textarea"));
    if (movesCaret || document.querySelector("[role=dialog], [role=combobox][aria-expanded=true]")) return;
    event.preventDefault();
    event.stopPropagation();
    document.querySelector(`.st-key-slide-${name} button`)?.click();
  };
  const listening = new AbortController(), options = { capture: true, signal: listening.signal };
  document.addEventListener("keydown", turn, options);
  for (const kind of ["input", "pointerdown"]) document.addEventListener(kind, noteEditing, options);
  document.body.dataset.slideKeys = "loaded";
  return () => listening.abort();
}
