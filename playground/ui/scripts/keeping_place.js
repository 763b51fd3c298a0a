// Runs on every page, and keeps the visitor's place: the focus, what was typed, and the way back.
export default function () {
  if (document.body.dataset.keepsPlace) return;
  document.body.dataset.keepsPlace = "loaded";

  // Streamlit hands the focus back while the page is still inert, so it would fall to the top of the page.
  let opener = document.activeElement;
  document.addEventListener("focusin", ({ target }) => {
    if (!document.querySelector("[role=dialog]")) opener = target;
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    const action = opener.dataset.action;
    const twin = action && document.querySelector(`[data-action="${CSS.escape(action)}"]`);
    (twin || opener).focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, attributeFilter: ["inert"] });

  // A field is saved just after it is left, and Esc would remove it with the dialog before that.
  document.addEventListener("keydown", (event) => {
    const field = event.target.closest("[role=dialog] :is(input:not([role=combobox]), textarea)");
    if (event.key !== "Escape" || event.isComposing || !field) return;
    event.stopPropagation();
    const dialog = field.closest("[role=dialog]");
    dialog.focus();
    requestAnimationFrame(() => setTimeout(() => dialog.querySelector("[aria-label=Close]")?.click()));
  }, true);

  // A payload opens on what is new in it, which need not be its end: tool definitions follow the messages.
  let newest;
  // The figures above the box may be drawn after it, and take some of its height.
  const sizes = new ResizeObserver(([{ target: box }]) => {
    if (!newest.isConnected) return;
    const [inner, outer] = [newest.getBoundingClientRect(), box.getBoundingClientRect()];
    box.scrollTop += Math.min(inner.bottom - outer.bottom + 28, inner.top - outer.top - 4);
  });
  const showNewest = () => {
    const line = document.querySelector(".cp-newest");
    if (!line || line === newest) return;
    newest = line;
    sizes.disconnect();
    const box = line.closest(".st-key-payload");
    if (box) sizes.observe(box); // Observing reports the size once at the start.
  };
  new MutationObserver(showNewest).observe(document.body, { subtree: true, childList: true });
  showNewest();

  // Streamlit adds to the history whenever the address is told the open conversation (`c`), which is on
  // every change of page. Back would then need two presses, as it does in a browser with no Navigation API.
  const place = (address) => {
    const url = new URL(address, location.href);
    url.searchParams.delete("c");
    return url.href;
  };
  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (event.navigationType !== "push" || !sameDocument || place(url) !== place(location.href)) return;
    event.preventDefault();
    history.replaceState({}, "", url);
  });
}
