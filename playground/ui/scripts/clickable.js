// Draws a block of HTML and reports clicks on its buttons. See widgets/scripts.py.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cp-clickable");
  const find = (action) => root.querySelector(`[data-action="${CSS.escape(action)}"]`);
  const rows = () => [...root.querySelectorAll("[role=listitem]")];
  const rowOf = (element) => rows().indexOf(element.closest("[role=listitem]"));
  // Only one row's buttons are tab stops, or a list would be hundreds of presses long.
  const enter = (at) => rows().forEach((row, each) => {
    const index = each === at ? 0 : -1;
    for (const button of row.querySelectorAll("button")) {
      if (button.tabIndex !== index) button.tabIndex = index;
    }
  });
  const opposites = { on: "off", off: "on", pin: "unpin", unpin: "pin" };
  const focusLike = (action, row, preventScroll) => {
    const verb = action.split(":")[0];
    const like = (name) => row?.querySelector(`[data-action^="${CSS.escape(name)}:"]`);
    const button = like(verb) ?? like(opposites[verb] ?? "edit") ?? row?.querySelector("button");
    button?.focus({ preventScroll });
  };
  const scrollTo = (edge) => {
    let box = root.parentElement;
    while (box && getComputedStyle(box).overflowY !== "auto") box = box.parentElement;
    if (box) box.scrollTop = edge === "start" ? -box.scrollHeight : box.scrollHeight;
  };

  // Rows that have not changed stay as they are: laying all of them out again is most of a turn's time.
  const draw = () => {
    const next = document.createElement("template");
    next.innerHTML = data.html;
    const [list, wanted] = [root, next.content].map(({ firstElementChild: first }) =>
      first?.getAttribute("role") === "list" && first);
    for (const row of wanted ? wanted.children : []) row.source = row.outerHTML;
    if (!list || !wanted) return root.replaceChildren(next.content);
    Object.assign(list.dataset, wanted.dataset);
    const spare = new Map([...list.children].map((row) => [row.source, row]));
    const kept = [...wanted.children].map((row) => {
      const same = spare.get(row.source);
      spare.delete(row.source);
      return same ?? row;
    });
    for (const row of [...list.children]) if (!kept.includes(row)) row.remove();
    kept.forEach((row, at) => list.children[at] === row || list.insertBefore(row, list.children[at] ?? null));
  };

  if (root.drawn !== data.html) {
    // Redrawing would drop a keyboard user back to the top of the page.
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.action;
    const at = root.lands ? (root.lands === "start" ? 0 : Infinity) : rowOf(document.activeElement);
    root.drawn = data.html;
    draw();
    const last = rows().length - 1;
    enter(last);
    if (focused) {
      const same = !root.lands && find(focused);
      if (same) same.focus({ preventScroll: true });
      else focusLike(focused.split(":")[0] in opposites ? focused : "edit", rows()[Math.min(at, last)], true);
    }
    if (root.lands) scrollTo(root.lands);
    root.lands = undefined;
  }
  if (root.latest !== undefined && root.latest !== data.latest) scrollTo("end");
  root.latest = data.latest;

  if (!root.onclick) {
    root.addEventListener("click", ({ target }) =>
      target.closest(".cp-unfold")?.closest("[role=listitem]").classList.toggle("cp-unfolded"));
    root.addEventListener("focusin", ({ target }) => rowOf(target) < 0 || enter(rowOf(target)));
  }
  root.onkeydown = (event) => {
    const at = rowOf(event.target), action = event.target.dataset.action;
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows().length - 1 }[event.key];
    if (at < 0 || !action || to === undefined) return;
    event.preventDefault();
    focusLike(action, rows()[to], false);
  };
  root.onclick = (event) => {
    const button = event.target.closest("[data-action]");
    if (!button) return;
    root.lands = button.dataset.lands;
    if (button.dataset.shows) document.querySelector(button.dataset.shows)?.scrollIntoView({ block: "center" });
    setTriggerValue("action", button.dataset.action);
  };
}
