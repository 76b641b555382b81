import { read } from './api.js';
import { badge, card, h, table } from './dom.js';
import { bytes } from './format.js';
import { live } from './live.js';

const brokers = (all) =>
  card('Brokers', table([
    ['Broker', (broker) => h('span.row', {}, broker.name, broker.self ? badge('this one') : '')],
    ['Cluster', (broker) => broker.cluster],
    ['Address', (broker) => broker.address ?? 'no master'],
  ], all), h('p.muted', {}, 'The other pages show this broker alone. bin/admin.sh covers all.'));

const nameServers = (all) =>
  card('Registered with', table([
    ['Name server', (server) => server.address],
    ['State', (server) => (server.problem ? badge(server.problem, 'bad') : badge('registered', 'good'))],
  ], all));

const ROLES = { leader: 'good', unreachable: 'bad' };

const group = (state) =>
  card('Replicated group', table([
    ['Node', (node) => h('span.row', {}, node.id, node.id === state.node ? badge('this one') : '')],
    ['Address', (node) => node.address],
    ['Role', (node) => badge(node.role, ROLES[node.role])],
    ['Lag', (node) => (node.lagBytes === undefined ? '' : bytes(node.lagBytes))],
    ['Problem', (node) => node.problem ?? ''],
  ], state.nodes), h('p.muted', {}, state.leader ? `Term ${state.term}. Clients and changes go to ${state.leader}.` : 'There is no leader.'));

export const cluster = () => [
  h('h1', {}, 'Cluster'),
  live(() => read('cluster'), (state) => h('div.stack', {},
    state.group ? group(state.group) : '',
    brokers(state.brokers),
    state.nameServers.length ? nameServers(state.nameServers) : '')),
];
