const { lines, bodies } = JSON.parse(document.getElementById("bodies").textContent);
const shown = (number) => document.getElementById(`t${number}`).textContent;
const linesOf = (row) =>
  bodies[row.dataset.body].flatMap(([start, stop]) => Array.from({ length: stop - start }, (_, at) => start + at));
const written = (line) => lines[line].map((part) => (typeof part === "string" ? part : JSON.stringify(shown(part)))).join("");

for (const copy of document.querySelectorAll("[data-same]")) copy.textContent = shown(copy.dataset.same);

function fill({ target: row }) {
  if (!row.dataset.body || row.querySelector("pre")) return;
  const above = row.previousElementSibling, before = above.dataset.body ? new Set(linesOf(above)) : null;
  const numbers = linesOf(row), texts = numbers.map(written);
  const body = row.appendChild(document.createElement("pre"));
  body.tabIndex = 0;
  texts.forEach((text, at) => {
    const hasComma = at + 1 < texts.length && !text.endsWith("[") && !texts[at + 1].startsWith("]");
    const line = body.appendChild(document.createElement(before && !before.has(numbers[at]) ? "ins" : "span"));
    line.textContent = hasComma ? `${text},` : text;
  });
}
document.addEventListener("toggle", fill, true);
