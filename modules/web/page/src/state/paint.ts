/** Puts work off until the next frame is on the screen. An effect would not do: the next render runs it early. */
export function afterPaint(work: () => void): void {
  requestAnimationFrame(() => requestAnimationFrame(work));
}
