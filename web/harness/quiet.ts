// Waits for React to finish what effects have started, without a timer.

/** React takes up to two tasks for a state change, and some changes in a chain touch no element. */
const quietTasks = 6;
/** A story that never rests is not waited for. */
const maxTasks = 200;

/** Resolves once a few tasks in a row have left the document as it was. */
export function quiet(): Promise<void> {
  return new Promise((resolve) => {
    let calm = 0;
    let tasks = 0;
    const observer = new MutationObserver(() => {
      calm = 0;
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    // React's scheduler posts messages too, so its tasks and these take turns.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      if (++calm < quietTasks && ++tasks < maxTasks) return port2.postMessage(null);
      observer.disconnect();
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
