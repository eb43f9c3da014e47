/**
 * When the focused element is removed, a browser sends the keyboard back to the top of the page. This moves the focus
 * to the nearest remaining part of the page instead, or to the view that replaced it. A chooser that opens the dataset
 * anew gets the focus back when it returns.
 */
export function keepFocusWithin(root: HTMLElement): void {
  let focusedPath: HTMLElement[] = [];
  let chooserId = "";
  root.addEventListener("focusin", (event) => {
    focusedPath = event.composedPath().filter((target) => target instanceof HTMLElement);
    if (!focusedPath[0]?.matches("main")) chooserId = focusedPath[0]?.matches("select") ? focusedPath[0].id : "";
  });
  new MutationObserver(() => {
    if (focusedPath[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const remaining = focusedPath.find((element) => element.isConnected)?.closest<HTMLElement>("[tabindex]");
    (document.getElementById(chooserId) ?? remaining ?? root.querySelector("main"))?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
