// Scrolls each of Inspect's panes to its highlight when it is drawn.
export default function () {
  const reveal = () => {
    for (const pane of document.querySelectorAll(".cp-pane")) {
      const mark = pane.querySelector("mark");
      if (!mark || mark.revealed || !pane.clientHeight) continue;
      mark.revealed = true;
      const depth = mark.getBoundingClientRect().top - pane.getBoundingClientRect().top;
      if (depth < 0 || depth > pane.clientHeight * 0.6) pane.scrollTop += depth - 60;
    }
  };
  const observer = new MutationObserver(reveal);
  observer.observe(document.body, { childList: true, subtree: true });
  reveal();
  return () => observer.disconnect();
}
