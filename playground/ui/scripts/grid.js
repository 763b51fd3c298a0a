// A table of text cells that takes a paste from a spreadsheet. See widgets/grid.py.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cp-grid");
  root.columns = data.columns;
  const rows = () => [...root.querySelectorAll("tbody tr")];
  const fields = (row) => [...row.querySelectorAll("textarea")];
  // Every report holds the whole table, so none is lost when Streamlit merges two of them.
  const report = (more) => {
    root.sent = Date.now();
    const typed = rows().map((row) => {
      for (const field of fields(row)) field.reported = field.value;
      const cells = Object.fromEntries(fields(row).map((field) => [field.name, field.value]));
      return { key: row.key, about: row.about, cells };
    });
    setTriggerValue("edit", { rows: typed, number: root.sent, ...more });
  };
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  // Elements are kept by key, so that the field that is being typed in stays as it is.
  const arrange = (parent, keys, tag, fill) => {
    const old = new Map([...parent.children].map((child) => [child.key, child]));
    for (const [key, child] of old) if (!keys.includes(key)) child.remove();
    keys.forEach((key, at) => {
      const child = old.get(key) ?? make(tag, { key });
      if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
      fill(child, at);
    });
  };
  const setHtml = (element, html) => element.html === html || (element.innerHTML = element.html = html);

  const drawRow = (element, row) => {
    Object.assign(element, { about: row.about, className: row.kind });
    arrange(element, [":lead", ...data.columns.map(({ key }) => key), ":end"], "td", (cell, at) => {
      const column = data.columns[at - 1];
      if (!column) return setHtml(cell, at ? row.buttons : row.lead);
      if (!(column.key in row.cells)) return cell.replaceChildren();
      const field = cell.firstChild ?? cell.appendChild(make("textarea", { name: column.key, rows: 1 }));
      field.ariaLabel = `${column.label}, ${row.name}`;
      field.placeholder = row.hints[column.key] ?? "";
      if (field !== document.activeElement || field.value === field.reported) field.value = row.cells[column.key];
      field.reported = row.cells[column.key];
    });
  };
  if (!root.sent || root.sent === data.answers || Date.now() - root.sent > 10_000) {
    const labels = ["", ...data.columns.map(({ label }) => label), ""];
    root.querySelector("thead tr").replaceChildren(...labels.map((textContent) => make("th", { textContent })));
    const keys = data.rows.map(({ key }) => key);
    arrange(root.querySelector("tbody"), keys, "tr", (element, at) => drawRow(element, data.rows[at]));
    if (root.added) {
      const { at, catcher } = root.added, field = fields(rows()[at])[0];
      root.added = null;
      field.value ||= catcher.value;
      if (catcher === document.activeElement) field.focus();
      catcher.remove();
      if (catcher.value) report();
    }
  }

  root.onchange = () => report();
  root.onclick = ({ target }) => {
    const button = target.closest("[data-action]");
    if (!button) return;
    // The new turn is drawn once the server answers. What is typed until then is caught for it.
    if (button.dataset.action === "turn") {
      const keep = (event) => event.stopPropagation();
      const catcher = root.added?.catcher ?? make("textarea", { className: "cp-catcher", onchange: keep, onpaste: keep });
      root.added = { at: rows().indexOf(button.closest("tr")) + 1, catcher };
      root.appendChild(catcher).focus({ preventScroll: true });
    }
    report({ action: button.dataset.action, row: button.closest("tr").key });
  };
  root.onpaste = (event) => {
    const { target } = event, text = event.clipboardData.getData("text/plain");
    const takesLines = root.columns.find(({ key }) => key === target.name)?.takes_lines;
    const isCells = text.includes("\t") || (text.trim().includes("\n") && !takesLines && !target.value);
    if (!data.takes_cells || !isCells || target.closest("tr").className) return;
    event.preventDefault();
    report({ action: "paste", row: target.closest("tr").key, column: target.name, text });
  };
  root.onkeydown = (event) => {
    const { target } = event;
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !target.name) return;
    event.preventDefault();
    const below = target.closest("tr").nextSibling;
    const next = below && !below.className && fields(below).find(({ name }) => name === target.name);
    next ? next.focus() : target.blur();
  };
}
