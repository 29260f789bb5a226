// Results count code points, and JavaScript's strings count UTF-16 units.

/** A function that slices `text`, which starts at `offset`, by code points. */
export function slicer(text, offset = 0) {
  if (!/[\ud800-\udfff]/.test(text)) return (start, end) => text.slice(start - offset, end - offset);
  const points = Array.from(text);
  return (start, end) => points.slice(start - offset, end - offset).join("");
}

export function overlaps(one, other) {
  return one.start < other.end && other.start < one.end;
}

/** The first position at which `isReached` holds, in a list where it then goes on holding. */
export function bisect(items, isReached) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isReached(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
