// A chart of the broker's history, with a legend that follows the pointer.

import uPlot from './uPlot.esm.js';
import { h } from './dom.js';

const HEIGHT = 220;
const SECOND_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300];
export const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
export const BINARY_STEPS = Array.from({ length: 40 }, (_, power) => 2 ** power);

const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString('sv-SE');
// A canvas knows no CSS variables, so each drawing asks for the theme's colours. They have six digits.
const colour = (name, alpha = '') => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`) + alpha;

/** Each line has a `label`, the `field` of a point that it shows, and the name of its `tone`. */
export function chart(title, lines, format, steps) {
  const moment = h('span.muted', {});
  const values = lines.map(() => h('b', {}));
  const legend = h('div.legend', {}, moment, lines.map(({ label, tone }, line) => h(`span.key.${tone}`, {}, `${label} `, values[line])));
  const picture = h('div', { role: 'img', ariaLabel: `${title}, over the last ten minutes` });
  const showValues = ({ cursor, data: [times, ...series] }) => {
    const pointed = cursor.idx ?? undefined;
    moment.textContent = pointed < times.length ? clock(times[pointed]) : '';
    series.forEach((numbers, line) => (values[line].textContent = format(numbers[pointed] ?? numbers.at(-1) ?? 0)));
  };
  const axis = { stroke: colour('muted'), font: `11px ${getComputedStyle(document.body).fontFamily}`, ticks: { show: false } };
  const plot = new uPlot({
    width: 300,
    height: HEIGHT,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { drag: { x: false }, y: false },
    hooks: { setCursor: [showValues], setData: [showValues] },
    scales: { y: { range: (_, min, max) => [0, Math.max(5, max * 1.1)] } },
    axes: [
      { ...axis, size: 26, space: 80, incrs: SECOND_STEPS, grid: { show: false }, values: (_, ticks) => ticks.map(clock) },
      { ...axis, size: 62, incrs: steps, grid: { stroke: colour('line'), width: 1 }, values: (_, ticks) => ticks.map(format) },
    ],
    series: [{}, ...lines.map(({ tone }, line) => ({ stroke: colour(tone), fill: line ? null : colour(tone, '1a'), width: 1.5, points: { show: false } }))],
  }, [[], ...lines.map(() => [])], picture);
  const themeWatch = new MutationObserver(() => plot.redraw());
  themeWatch.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  new ResizeObserver((_, sizeWatch) => {
    if (picture.isConnected) {
      plot.setSize({ width: picture.clientWidth, height: HEIGHT });
    } else {
      sizeWatch.disconnect();
      themeWatch.disconnect();
      plot.destroy();
    }
  }).observe(picture);
  return {
    element: h('section.card.chart', {}, h('div.row', {}, h('h2', {}, title), legend), picture),
    show: (points) => plot.setData([points.map((point) => point.time / 1000), ...lines.map(({ field }) => points.map((point) => point[field]))]),
  };
}
