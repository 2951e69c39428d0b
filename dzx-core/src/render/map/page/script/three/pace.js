// Tells whether the camera is moving, and whether the graphics card keeps up with it.

/** The camera rests once it has not moved for so many milliseconds. */
const REST = 120;
/** So many frames in a row of so many milliseconds are too slow. */
const [SLOW_FRAMES, SLOW] = [3, 45];

/** @param {() => void} rested */
export function makePace(rested) {
  let isMoving = false;
  let slowFrames = 0;
  let timer = 0;
  let moves = 0;

  function rest() {
    isMoving = false;
    rested();
  }

  return {
    isMoving: () => isMoving,
    /** A rough picture is better than a late one. */
    wantsDraft: () => isMoving && slowFrames >= SLOW_FRAMES,
    /** Call it when there is something else to draw. */
    forget: () => void (slowFrames = 0),
    moved() {
      clearTimeout(timer);
      [isMoving, moves] = [true, moves + 1];
    },
    /** The rest counts from the next frame, since no move can arrive before that. */
    drew() {
      const [start, own] = [performance.now(), moves];
      if (!isMoving) return;
      requestAnimationFrame(() => {
        if (slowFrames < SLOW_FRAMES) slowFrames = performance.now() - start > SLOW ? slowFrames + 1 : 0;
        clearTimeout(timer);
        if (own === moves) timer = setTimeout(rest, REST);
      });
    },
  };
}
