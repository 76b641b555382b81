import { read } from './api.js';
import { card, facts, h } from './dom.js';
import { bytes, count, counted } from './format.js';
import { live } from './live.js';

const MAX_BOXES = 48;
const MIN_TAIL_BYTES = 1 << 20;

export function log() {
  return [
    h('h1', {}, 'CommitLog'),
    h('p.lead', {}, 'One log takes the messages of every topic in sequence. Queues and the index are views of it.'),
    live(() => read('status'), (status) => [files(status), tail(status.log)], 1000),
  ];
}

function bar(fraction) {
  const fill = h('div', {});
  fill.style.width = `${100 * fraction}%`;
  return h('div', {}, fill);
}

function files({ log, retentionHours, store }) {
  const number = Math.floor((log.written - log.start) / log.fileBytes) + 1;
  const filesInBox = Math.ceil(number / MAX_BOXES);
  const boxBytes = filesInBox * log.fileBytes;
  const boxes = Array.from({ length: Math.ceil(number / filesInBox) }, (_, box) => {
    const start = log.start + box * boxBytes;
    return Object.assign(bar(Math.min(1, (log.written - start) / boxBytes)), { title: String(start).padStart(20, '0') });
  });
  return card('Files',
    h('div.files', { role: 'img', ariaLabel: `${counted(number, 'file')}, the last of them being written` }, boxes),
    facts([
      ['Kept', `${bytes(log.written - log.start)} in ${counted(number, 'file')} of ${bytes(log.fileBytes)}${filesInBox > 1 ? `, ${filesInBox} to a box` : ''}`],
      ['Oldest position', `${count(log.start)}, on the left; a file expires ${counted(retentionHours, 'hour')} after its last write`],
      ['Store', store],
    ]));
}

function tail(log) {
  const behind = log.written - Math.min(log.flushed, log.dispatched);
  const shown = Math.min(log.written - log.start, Math.max(MIN_TAIL_BYTES, 2 ** Math.ceil(Math.log2(2 * behind))));
  const lane = (name, title) => {
    const gap = log.written - log[name];
    return h(`div.lane.${name}`, {}, h('strong', {}, title), bar(1 - gap / Math.max(1, shown)),
      h('span', {}, count(log[name]), h('span.muted', {}, gap ? ` · ${bytes(gap)} behind` : '')));
  };
  return card(`The last ${bytes(shown)}`,
    lane('written', 'Written'), lane('flushed', 'Flushed'), lane('dispatched', 'Dispatched'),
    h('p.muted', {}, 'Written bytes survive a crash of the broker, and flushed ones a power cut. Dispatched ones are in their queues, where consumers see them.'));
}
