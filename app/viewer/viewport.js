// Panning and zooming with pointer and wheel events.

const MIN_SCALE = 0.05;
const MAX_SCALE = 4;
const DRAG_THRESHOLD = 4; // pixels that a pointer may move during a click

function clampScale(scale) {
  return Math.min(Math.max(scale, MIN_SCALE), MAX_SCALE);
}

// Owns the transform of `canvas`, a group in `svg`. Positions are in pixels from the top left corner of `svg`.
class Viewport {
  pointers = new Map(); // the position of each pressed pointer, by pointerId
  isDrag = false; // whether the latest gesture exceeded DRAG_THRESHOLD

  constructor(svg, canvas) {
    this.svg = svg;
    this.canvas = canvas;
    this.setTransform(0, 0, 1);
    svg.addEventListener("pointerdown", (event) => this.addPointer(event));
    svg.addEventListener("wheel", (event) => this.handleWheel(event), { passive: false });
    svg.addEventListener("click", (event) => this.isDrag && event.stopPropagation(), { capture: true });
    // On window, because a drag may leave svg and pointer capture would retarget a card's click to svg.
    window.addEventListener("pointermove", (event) => this.movePointer(event));
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, (event) => this.pointers.delete(event.pointerId));
    }
  }

  setTransform(x, y, scale) {
    Object.assign(this, { x, y, scale });
    this.canvas.setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
  }

  // Multiplies the scale by `factor`, and moves the point of the canvas at `source` to `target`.
  panAndZoom(source, target, factor) {
    const scale = clampScale(this.scale * factor);
    const ratio = scale / this.scale;
    this.setTransform(target.x - ratio * (source.x - this.x), target.y - ratio * (source.y - this.y), scale);
  }

  getPosition({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  // The midpoint of the first two pointers and the distance between them, which is 0 for a single pointer.
  measureGesture() {
    const [first, second = first] = this.pointers.values();
    const distance = Math.hypot(first.x - second.x, first.y - second.y);
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, distance };
  }

  addPointer(event) {
    if (event.button !== 0) return;
    this.pointers.set(event.pointerId, this.getPosition(event));
    this.isDrag = this.pointers.size > 1;
  }

  movePointer(event) {
    if (!event.buttons) this.pointers.delete(event.pointerId); // a context menu can consume the pointerup event
    const previous = this.pointers.get(event.pointerId);
    if (!previous) return;
    const position = this.getPosition(event);
    this.isDrag ||= Math.hypot(position.x - previous.x, position.y - previous.y) > DRAG_THRESHOLD;
    if (!this.isDrag) return;
    const before = this.measureGesture();
    this.pointers.set(event.pointerId, position);
    const after = this.measureGesture();
    this.panAndZoom(before, after, before.distance && after.distance ? after.distance / before.distance : 1);
  }

  handleWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 40 * event.deltaY;
    // A touchpad pinch is a wheel event with ctrlKey and a small deltaY. The bound is for Ctrl with a mouse wheel.
    const exponent = event.ctrlKey ? Math.min(Math.max(-pixels / 50, -0.5), 0.5) : -pixels / 500;
    const position = this.getPosition(event);
    this.panAndZoom(position, position, 2 ** exponent);
  }
}
