// @ts-check
// Writes each variant's name beside its dot in the chart of quality against cost. Only a browser knows how much room a
// name takes. One that has no free place near its dot gives way to its number in the key.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
/** @param {number} x @param {number} y @param {number} radius @returns {Box} */
const around = (x, y, radius) => ({ left: x - radius, top: y - radius, right: x + radius, bottom: y + radius });

/**
 * Yields places for a label, nearest first, each with the points of the line from the dot to it.
 * @param {{x: number, y: number}} dot
 * @param {number} width
 * @param {number} height
 * @param {number} reach
 */
function* placesNear({ x, y }, width, height, reach) {
  for (let distance = 12; distance <= reach; distance += 9) {
    for (const turn of [0, 8, 1, -1, 7, -7, 2, -2, 6, -6, 4, -4, 3, -3, 5, -5]) {
      const dx = Math.cos(turn * Math.PI / 8), dy = Math.sin(turn * Math.PI / 8);
      const upright = Math.abs(turn) === 4, level = Math.abs(dy) < .5;
      for (const shift of upright ? [.5, .25, .75, .05, .95] : [dx > 0 ? 0 : 1]) {
        const left = x + dx * distance - shift * width;
        const top = y + dy * distance - (level ? .5 : dy > 0 ? 0 : 1) * height;
        const line = [];
        for (let step = distance - 1; step >= 12; step -= 3) line.push(around(x + dx * step, y + dy * step, 1));
        const box = { left, top, right: left + width, bottom: top + height };
        yield { box, line, end: [dx * distance, dy * distance] };
      }
    }
  }
}

/**
 * Labels the dots, and reports whether each has found a place.
 * @param {HTMLElement} chart
 * @param {(dot: DOMStringMap) => [text: string, reach: number][]} choices
 */
function placeLabels(chart, choices) {
  const layer = all(chart, ".labels")[0], frame = layer.getBoundingClientRect();
  layer.replaceChildren();
  const dots = all(chart, ".dot").map((dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return { dot, x: x + width / 2 - frame.x, y: y + height / 2 - frame.y };
  });
  const taken = dots.map(({ x, y }) => around(x, y, 8));
  /** @param {{x: number, y: number}} dot */
  const crowd = ({ x, y }) => dots.filter((other) => Math.hypot(other.x - x, other.y - y) < 50).length;
  // Above and to the right, the chart has a margin with no axis in it.
  /** @param {Box} box */
  const inside = (box) =>
    box.left >= 0 && box.top >= -20 && box.right <= frame.width + 24 && box.bottom <= frame.height;
  return dots.toSorted((a, b) => crowd(b) - crowd(a)).map(({ dot, x, y }) => {
    const label = layer.appendChild(set(el("bdi.label"), { "data-number": dot.dataset.number ?? "" }));
    label.style.setProperty("--hue", getComputedStyle(dot).color);
    for (const [text, reach] of choices(dot.dataset)) {
      label.textContent = text;
      for (const { box, line, end } of placesNear({ x, y }, label.offsetWidth + 1, label.offsetHeight + 1, reach)) {
        if (!inside(box) || [box, ...line].some((part) => taken.some((other) => overlap(part, other)))) continue;
        taken.push(box, ...line);
        label.style.translate = `${box.left}px ${box.top}px`;
        // A name that wraps leaves part of its box empty, which must not come between it and its dot.
        label.style.textAlign = Math.abs(end[0]) < 1 ? "center" : end[0] < 0 ? "right" : "left";
        const leader = layer.appendChild(el("i.leader"));
        Object.assign(leader.style, {
          translate: `${x}px ${y}px`, width: `${Math.hypot(end[0], end[1])}px`,
          rotate: `${Math.atan2(end[1], end[0])}rad`, color: getComputedStyle(dot).color,
        });
        return true;
      }
    }
    label.remove();
    return false;
  }).every(Boolean);
}

function drawScatter() {
  for (const chart of all(document, ".scatter")) {
    // A printer lays the page out anew and runs no script, so the chart first takes a size that will not change.
    chart.classList.toggle("fixed", printing);
    if (!placeLabels(chart, ({ name = "", number = "" }) => [[name, 57], [number, 57]])) {
      placeLabels(chart, ({ number = "" }) => [[number, 120]]);
    }
  }
}
