/**
 * When the focused element is removed, a browser sends the keyboard back to the top of the page. This moves the focus
 * to the nearest remaining part of the page instead, or to the view that replaced it.
 */
export function keepFocusWithin(root: HTMLElement): void {
  let focusedPath: HTMLElement[] = [];
  root.addEventListener("focusin", (event) => {
    focusedPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (focusedPath[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const remaining = focusedPath.find((element) => element.isConnected)?.closest<HTMLElement>("[tabindex]");
    (remaining ?? root.querySelector("main"))?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
