import { change, read } from './api.js';
import { badge, button, card, choice, confirmed, empty, field, figure, form, h, link, notice, showOutcome, table } from './dom.js';
import { count, counted, millisOf, span } from './format.js';
import { filtered, live, paged } from './live.js';

function state(group) {
  if (group.conflict) return badge('subscription conflict', 'bad');
  if (group.lag === 0) return badge('caught up', 'good');
  return group.memberCount ? badge('consuming', 'accent') : badge('no members', 'warn');
}

export function groups() {
  const render = (page, filter) => page.total
    ? table([
      ['Group', (group) => link(group.name, 'group', { name: group.name })],
      ['State', state],
      ['#Members', (group) => group.memberCount],
      ['#Lag', (group) => group.lag],
      ['#Behind', (group) => span(group.lagMillis)],
      ['#Dead letters', (group) => (group.deadLetters ? link(count(group.deadLetters), 'dead-letters', { group: group.name }) : 0)],
    ], page.groups)
    : empty(filter ? 'No group has this in its name.' : "There are no groups yet. A consumer's first start makes one.");
  return [h('h1', {}, 'Groups'), card('', filtered('groups', (parameters) => read('groups', parameters), render))];
}

export function group({ name }) {
  const reset = resetForm(name);
  const about = live(() => read('group', { name, limit: 1 }), (group) => {
    reset.offer(group.topics);
    return [
      group.conflict && notice('bad', 'The members below subscribe differently. What only another one wants becomes a dead letter, or waits.'),
      h('div.figures', {},
        figure('Lag', count(group.lag), 'messages not committed'),
        figure('Behind', span(group.lagMillis), 'age of the oldest of them'),
        figure('Consuming', `${count(group.outPerSecond)}/s`, 'over the last minute'),
        figure('Dead letters', count(group.deadLetters), link('Show them', 'dead-letters', { group: name }))),
      card('Members', group.members.length
        ? table([
          ['Client', (member) => member.clientId],
          ['Address', (member) => member.address],
          ['Mode', (member) => member.mode],
          ['Subscriptions', (member) => Object.entries(member.subscriptions).map(([topic, filter]) => `${topic} [${filter}]`).join(', ')],
        ], group.members)
        : empty('No member is running. POP consumers, and those that assign themselves queues, are not members.')),
    ];
  });
  const queues = paged((from) => read('group', { name, from, limit: 50 }), (page) => page.total
    ? table([
      ['Topic', (queue) => link(queue.topic, 'topic', { name: queue.topic })],
      ['#Queue', (queue) => queue.queue],
      ['#Committed', (queue) => queue.committed ?? 'never'],
      ['#End', (queue) => queue.end],
      ['#Lag', (queue) => (queue.lag ? link(count(queue.lag), 'messages', { topic: queue.topic, queue: queue.queue, offset: queue.end - queue.lag }) : 0)],
      ['#Behind', (queue) => span(queue.lagMillis)],
    ], page.queues)
    : empty('This group has not read any topic.'));
  return [h('h1', {}, `Group ${name}`), about, card('Queues', queues), card('Reset offsets', reset)];
}

function resetForm(group) {
  const topic = choice('Topic', 'topic', {});
  const to = choice('Move to', 'to', { earliest: 'The earliest message', latest: 'The end', time: 'A time', offset: 'An offset' });
  const inputs = {
    time: [field('Time', { name: 'time', type: 'datetime-local', step: 1, required: true })],
    offset: [field('Queue', { name: 'queue', type: 'number', min: 0, required: true }), field('Offset', { name: 'offset', type: 'number', min: 0, required: true })],
  };
  to.onchange = () => Object.entries(inputs).forEach(([mode, labels]) => labels.forEach((label) => {
    label.hidden = label.control.disabled = to.control.value !== mode;
  }));
  to.onchange();
  topic.control.required = true;
  const element = form([topic, to, ...Object.values(inputs)], 'Preview', async ({ time, ...values }, outcome) => {
    const parameters = { group, ...values, to: { time: millisOf(time), offset: '' }[values.to] ?? values.to };
    const preview = await read('group/reset-preview', { ...parameters, limit: 20 });
    const effect = `The group will consume ${counted(preview.again, 'message')} again, and skip ${count(preview.skipped)}.`;
    const apply = async () => (await confirmed(effect, 'Reset')) && showOutcome(outcome, async () => {
      await change('group/reset', parameters);
      return notice('good', 'The offsets are reset. Running members follow by themselves.');
    });
    return [
      table([['Queue', (queue) => `Queue ${queue.queue}`], ['#Now', (queue) => queue.committed ?? 'never'], ['#After', (queue) => queue.target], ['#End', (queue) => queue.end]], preview.queues),
      preview.next >= 0 && h('p.muted', {}, `These are the first of ${counted(preview.total, 'queue')}. The sums below are of all.`),
      h('div.row.end', {}, h('span', {}, effect), button('Reset…', apply)),
    ];
  });
  element.offer = (topics) => topics
    .filter((name) => ![...topic.control.options].some((option) => option.value === name))
    .sort((a, b) => a.startsWith('%') - b.startsWith('%'))
    .forEach((name) => topic.control.append(h('option', { value: name }, name)));
  return element;
}
