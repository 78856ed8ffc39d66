/** The expression for whether a script tried to leave the page before all of it had been read. */
export const wasCutShort = `Boolean(window[Symbol.for('paperhook.cutShort')]?.())`;

/** Runs in each page and frame before its own scripts, and stops them from ending the page before it is printed. */
export const keepPage = `(() => {
  // A page that prints itself would keep the browser from printing it for us.
  window.print = () => {};
  // Such a page often closes itself next, or goes back. Only an empty page comes before the job's own.
  window.close = () => {};
  const { navigation } = window;
  const go = history.go.bind(history);
  history.go = (steps) => void ((navigation?.currentEntry?.index ?? 0) + Number(steps ?? 0) < 0 || go(steps));
  history.back = () => history.go(-1);
  // The browser stops reading a page when a navigation starts, even one that then leads nowhere.
  let isCutShort = false;
  if (window === top) {
    navigation?.addEventListener('navigate', (event) => {
      if (event.destination.url === 'about:blank') event.preventDefault();
      if (document.readyState !== 'loading') return;
      isCutShort = true;
      window.addEventListener('DOMContentLoaded', () => (isCutShort = false), true);
    });
  }
  Object.defineProperty(window, Symbol.for('paperhook.cutShort'), { value: () => isCutShort });
})()`;
