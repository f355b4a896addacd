import { describe, test } from 'vitest';
import { loadCases, stageCases } from '../support/cases/stage.js';
import { api, server } from '../support/shared-server.js';

/** As the cases spell a path: `[web]` is the list item named web. */
const loosely = (path) => path.replace(/\[name="([^"]*)"\]/g, '[$1]');

describe.concurrent('diff reports exactly the differences of', () => {
  for (const story of loadCases(['diff'])) {
    test(story.name, async ({ expect }) => {
      const { args, objects, run } = await stageCases({ api, server }, [story]);
      const before = await objects[0].read();

      const { code, json } = await run('diff', ...args, '--all', '-o', 'json');
      const [{ status, differences }] = json.objects;
      const drift = differences.filter(({ attention }) => attention);
      expect(Object.fromEntries(drift.map(({ path, kind, by }) => [loosely(path), [kind, by]]))).toEqual(
        story.differences,
      );
      expect([status, code]).toEqual(drift.length > 0 ? ['different', 1] : ['clean', 0]);
      expect(await objects[0].read()).toEqual(before);
    });
  }
});
