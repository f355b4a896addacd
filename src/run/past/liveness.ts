import { setTimeout as sleep } from 'node:timers/promises';
import { orUndefined } from '../../kube/index.js';
import { lastPulseOf, PULSE_MS } from '../../records/index.js';
import type { RunCatalog, RunEntry } from './catalog.js';

/** A run is dead after this long with no sign of life. */
const DEAD_AFTER_MS = 30_000;
/** The most by which two machines' clocks are taken to differ. */
const CLOCK_SKEW_MS = 5 * 60_000;
const POLL_MS = 1000;

/** When the run last showed that it is alive, as of the catalog's list. Undefined once it has ended. */
async function lastPulse({ path, stored }: RunEntry): Promise<number | undefined> {
  const pulses = [stored?.lastPulse, path === undefined ? undefined : await lastPulseOf(path)];
  return Math.max(...pulses.map((pulse) => pulse ?? 0)) || undefined;
}

/** Whether the run's last sign of life is recent. This trusts its clock, so it is only for telling the user. */
export async function seemsAlive(entry: RunEntry): Promise<boolean> {
  return Date.now() - ((await lastPulse(entry)) ?? 0) < DEAD_AFTER_MS;
}

/**
 * Whether a run is still at work. Its signs of life carry its own clock's time, which may be wrong. So unless the
 * last one is very old, this waits for another: until the run has been silent for 30 seconds, and for two pulses at
 * least. A run that cannot be asked counts as alive.
 */
export async function isAlive(
  catalog: RunCatalog,
  entry: RunEntry,
  onWait: (seconds: number) => void,
): Promise<boolean> {
  const first = await lastPulse(entry);
  if (first === undefined) return false;
  const age = Math.max(Date.now() - first, 0);
  if (age > DEAD_AFTER_MS + CLOCK_SKEW_MS) return false;

  const waitMs = Math.max(DEAD_AFTER_MS - age, 2 * PULSE_MS);
  const deadline = performance.now() + waitMs;
  onWait(Math.ceil(waitMs / 1000));
  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    const listed = entry.stored ? await orUndefined(catalog.listStored()) : [];
    if (!listed) return true;
    const latest = await lastPulse({ ...entry, stored: listed.find(({ id }) => id === entry.id) });
    if (latest === undefined) return false;
    if (latest > first) return true;
  }
  return false;
}
