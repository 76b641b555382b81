import uPlot from './uPlot.esm.js';
import { read } from './api.js';
import { badge, card, figure, h, notice } from './dom.js';
import { bytes, count, counted, span } from './format.js';
import { live } from './live.js';

export function overview() {
  const messages = chart({ In: ['inPerSecond', '--accent'], Out: ['outPerSecond', '--second'] }, count);
  const log = chart({ Written: ['bytesPerSecond', '--good'] }, bytes);
  const charts = h('div.pair', {}, card('Messages a second', messages.element), card('Log bytes a second', log.element));
  const load = async () => ({ status: await read('status'), points: (await read('history')).points });
  return [
    h('h1', {}, 'Overview'),
    live(load, ({ status, points }) => {
      messages.show(points);
      log.show(points);
      return summary(status);
    }, 1000),
    charts,
    card('Doctor', live(() => read('doctor'), findings, 10000)),
  ];
}

function summary(status) {
  const { disk, log } = status;
  return [
    h('p.muted', {}, `${status.broker} of ${status.cluster} · ${status.address} · ${status.flushMode} · up for ${span(status.time - status.startTime)}`),
    status.refusal && notice('bad', `Sends are refused: ${status.refusal}`),
    h('div.figures', {},
      figure('Messages in', `${count(status.inPerSecond)}/s`, `${count(status.messagesIn)} since the start`),
      figure('Messages out', `${count(status.outPerSecond)}/s`, `${count(status.messagesOut)} since the start`),
      figure('Topics', count(status.topics), counted(status.groups, 'group')),
      figure('Timers waiting', count(status.timers), counted(status.transactions, 'open transaction')),
      figure('Log', bytes(log.written - log.start), `kept for ${counted(status.retentionHours, 'hour')}`),
      figure('Disk free', bytes(disk.freeBytes), disk.secondsUntilFull === undefined ? "enough at today's rate" : `full in ${span(1000 * disk.secondsUntilFull)}`)),
  ];
}

function findings({ findings }) {
  if (!findings.length) return notice('good', 'Nothing is wrong with the offsets, the consumers, the store, the disk, the addresses or the limits.');
  return findings.map(({ kind, critical, cause, mend }) =>
    h(`div.notice.${critical ? 'bad' : 'warn'}`, {}, h('p', {}, badge(kind, critical ? 'bad' : 'warn'), ' ', cause), h('code', {}, mend)));
}

/** `lines` gives each line's field and colour by its label. */
function chart(lines, format) {
  const element = h('div', { role: 'img', ariaLabel: `${Object.keys(lines).join(' and ')}, over the last ten minutes` });
  const colour = (name) => () => getComputedStyle(element).getPropertyValue(name);
  const axis = { stroke: colour('--muted'), grid: { stroke: colour('--line'), width: 1 }, ticks: { show: false } };
  const clock = (seconds) => (seconds === null ? '' : new Date(1000 * seconds).toLocaleTimeString('sv-SE'));
  const plot = new uPlot({
    width: 400,
    height: 210,
    cursor: { drag: { x: false }, y: false },
    scales: { y: { range: (_, min, max) => [0, Math.max(5, max * 1.1)] } },
    axes: [
      { ...axis, space: 90, incrs: [1, 2, 5, 10, 15, 30, 60, 120, 300], values: (_, ticks) => ticks.map(clock) },
      { ...axis, size: 72, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      { label: 'Time', value: (_, seconds) => clock(seconds) },
      ...Object.entries(lines).map(([label, [, name]]) => ({
        label, stroke: colour(name), width: 2, points: { show: false }, value: (_, value) => (value === null ? '' : format(value)),
      })),
    ],
  }, [[], ...Object.keys(lines).map(() => [])], element);
  new ResizeObserver((_, observer) => {
    if (element.isConnected) {
      plot.setSize({ width: element.clientWidth, height: 210 });
    } else {
      observer.disconnect();
      plot.destroy();
    }
  }).observe(element);
  const show = (points) =>
    plot.setData([points.map((point) => point.time / 1000), ...Object.values(lines).map(([field]) => points.map((point) => point[field]))]);
  return { element, show };
}
