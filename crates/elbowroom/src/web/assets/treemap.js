/** @typedef {{ left: number, top: number, width: number, height: number }} Box */

/**
 * Divides a box among weights, in their order, by halving them across the longer side again and again.
 * Neighbours stay neighbours when a weight changes, so a live map does not jump about.
 * @param {number[]} weights
 * @param {Box} box
 * @returns {Box[]}
 */
export function divide(weights, box) {
  if (weights.length <= 1) return weights.map(() => box);
  const total = weights.reduce((sum, weight) => sum + weight);
  let [cut, first] = [1, weights[0]];
  while (cut < weights.length - 1 && first + weights[cut] / 2 < total / 2) first += weights[cut++];
  const { left, top, width, height } = box;
  const [w, h] = [(width * first) / total, (height * first) / total];
  // Names are wider than they are tall, and so tiles should be.
  const [one, other] =
    width > height * 2
      ? [
          { ...box, width: w },
          { ...box, left: left + w, width: width - w },
        ]
      : [
          { ...box, height: h },
          { ...box, top: top + h, height: height - h },
        ];
  return [...divide(weights.slice(0, cut), one), ...divide(weights.slice(cut), other)];
}
