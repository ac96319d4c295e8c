// Requests to the monitor, with the token that the printed link brought.

const TIMEOUT_MS = 10000;

export class Unauthorised extends Error {}

// Moved out of the address, where anyone who passes the screen could read it.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

export async function api(path, body) {
  const token = localStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...post, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status === 404 && !body) return null;
  if (response.status === 401) {
    // An old token would hide a password that the browser has been given since.
    if (localStorage.getItem("token") === token) localStorage.removeItem("token");
    throw new Unauthorised();
  }
  if (!response.ok) throw new Error(`The monitor answered ${response.status}.`);
  return response.json();
}
