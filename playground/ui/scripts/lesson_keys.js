// Turns the presenter's slides with the arrow keys and a clicker's Page Up and Page Down.
export default function () {
  const buttons = { ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next" };
  const turn = (event) => {
    const name = buttons[event.key], target = event.target;
    if (!name || event.repeat || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // The chat box keeps the focus after a send, so the keys work there while it is empty.
    const idleChatBox = target.matches("[data-testid=stChatInputTextArea]") && !target.value;
    const usesArrows = target.closest("input, textarea, [role=radiogroup], [role=tablist]");
    if ((usesArrows && !idleChatBox) || document.querySelector("[role=dialog]")) return;
    event.preventDefault();
    document.querySelector(`.st-key-slide-${name} button`)?.click();
  };
  document.addEventListener("keydown", turn);
  document.body.dataset.slideKeys = "loaded";
  return () => document.removeEventListener("keydown", turn);
}
