import { read } from './api.js';
import { BINARY_STEPS, chart, WHOLE_STEPS } from './chart.js';
import { badge, card, figure, h, notice } from './dom.js';
import { bytes, count, counted, span } from './format.js';
import { live } from './live.js';

export function overview() {
  const messages = chart('Messages a second', [
    { label: 'In', field: 'inPerSecond', tone: 'accent' },
    { label: 'Out', field: 'outPerSecond', tone: 'second' },
  ], count, WHOLE_STEPS);
  const log = chart('Log bytes a second', [{ label: 'Written', field: 'bytesPerSecond', tone: 'good' }], bytes, BINARY_STEPS);
  const load = async () => ({ status: await read('status'), points: (await read('history')).points });
  return [
    h('h1', {}, 'Overview'),
    live(load, ({ status, points }) => {
      messages.show(points);
      log.show(points);
      return summary(status);
    }, 1000),
    h('div.pair', {}, messages.element, log.element),
    card('Doctor', live(() => read('doctor'), findings, 10000)),
  ];
}

function summary(status) {
  const { disk, log } = status;
  return [
    h('p.lead', {}, `${status.broker} of ${status.cluster} · ${status.address} · ${status.flushMode} · up for ${span(status.time - status.startTime)}`),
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
    h(`div.notice.${critical ? 'bad' : 'warn'}`, {}, h('p', {}, badge(kind, critical ? 'bad' : 'warn'), ' ', cause), h('p.mend', {}, h('b', {}, 'Fix: '), mend)));
}
