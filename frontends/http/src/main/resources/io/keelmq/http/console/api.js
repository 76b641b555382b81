// The broker's JSON API.

async function call(address, options) {
  let response;
  try {
    // Without the name and secret that the page's own address may hold: fetch refuses those, and the browser remembers them.
    response = await fetch(new URL(address, location.origin + location.pathname), options);
  } catch {
    throw new Error('The broker does not respond. It may be stopped, or restarting.');
  }
  const json = await response.json().catch(() => ({ error: `the broker responded with status ${response.status}` }));
  if (!response.ok) {
    throw new Error(json.error[0].toUpperCase() + json.error.slice(1) + '.');
  }
  return json;
}

/** Without the values that are absent or empty. */
export function query(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? '') !== '')).toString();
}

export const read = (operation, parameters = {}) => call(`api/${operation}?${query(parameters)}`);

export const change = (operation, parameters) =>
  call(`api/${operation}`, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(parameters) });
