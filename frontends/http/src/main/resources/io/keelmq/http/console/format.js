// Numbers and times for people.

export const count = (number) => Math.round(number).toLocaleString('en-US');

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function bytes(number) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, number)) / 10));
  return `${Number((number / 1024 ** power).toFixed(power ? 1 : 0))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

export function span(millis) {
  if (millis === undefined) return 'unknown';
  const seconds = Math.floor(millis / 1000);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 72 * 3600 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** 2026-12-25 14:00:03, in the browser's zone. */
export const time = (millis) => new Date(millis).toLocaleString('sv-SE');

/** Of a field of the type datetime-local. */
export const millisOf = (value) => (value ? new Date(value).getTime() : '');
