// Presses the hidden download button that was drawn with it. See widgets/downloads.py.
export default function ({ data: name }) {
  const timer = setInterval(() => {
    const button = document.querySelector(`.st-key-${name} button:enabled`);
    if (!button) return;
    clearInterval(timer);
    if (document.body.dataset.downloaded !== name) button.click();
    document.body.dataset.downloaded = name;
  }, 30);
  return () => clearInterval(timer);
}
