// Bring a turn's question to the top of the window, once the turn has been drawn.
(function scrollToTurn(tries) {
  const turn = document.querySelector(".st-key-turn-TURN_ID");
  if (!turn) return tries && setTimeout(scrollToTurn, 50, tries - 1);
  // Earlier turns may still be growing, so hold the place until the reader does something.
  const hold = new ResizeObserver(() => turn.scrollIntoView());
  hold.observe(turn.closest(".st-key-turns"));
  for (const action of ["pointerdown", "wheel", "keydown"]) {
    addEventListener(action, () => hold.disconnect(), { once: true, passive: true });
  }
})(200);
