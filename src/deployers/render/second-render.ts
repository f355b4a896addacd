import { setTimeout as sleep } from 'node:timers/promises';
import { once } from '../../model/memo.js';
import { objectKey, refOf, type KubeObject } from '../../model/object/object.js';

/** A chart's `now` is mostly printed in whole seconds. */
const PAUSE_MS = 1000;

/** Call it when the first render has ended. The result renders once more, when first asked, and finds a manifest in that. */
export function secondRender(
  render: () => Promise<KubeObject[]>,
): (manifest: KubeObject) => Promise<KubeObject | undefined> {
  const earliest = Date.now() + PAUSE_MS;
  const all = once(async () => {
    await sleep(Math.max(0, earliest - Date.now()));
    return new Map((await render()).map((each) => [objectKey(refOf(each)), each]));
  });
  return async (manifest) => (await all()).get(objectKey(refOf(manifest)));
}

/** The result renders twice, when first asked, and finds a manifest in each. */
export function twoRenders(
  render: () => Promise<KubeObject[]>,
): (manifest: KubeObject) => Promise<(KubeObject | undefined)[]> {
  const renders = [secondRender(render), secondRender(render)];
  return (manifest) => Promise.all(renders.map((find) => find(manifest)));
}
