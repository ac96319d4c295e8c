// The monitor's time. It runs on here while the monitor is silent, so that no age stands still.

let status = null;
let received = 0;

export function setClock(given) {
  [status, received] = [given, Date.now()];
}

export function now() {
  const isReplay = status.replay_first_minute !== null;
  return status.minute + (isReplay ? 0 : Math.max(0, Math.floor((Date.now() - received) / 60000)));
}

export function time(minute) {
  const first = status.replay_first_minute;
  const date = new Date(60000 * minute);
  if (first !== null) return `day ${Math.floor((minute - first) / 1440) + 1}, ${date.toISOString().slice(11, 16)}`;
  const year = now() - minute > 300 * 1440 ? "numeric" : undefined;
  return date.toLocaleString([], { weekday: "short", day: "numeric", month: "short", year, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

export function age(minute) {
  const minutes = Math.max(0, now() - minute);
  if (minutes < 120) return `${minutes}\u00a0min`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)}\u00a0h` : `${Math.floor(minutes / 1440)}\u00a0days`;
}

export const ago = (minute) => `${age(minute)} ago`;
