// What `diff` and `inventory` must say of whole objects, by the plan of the reshaping and by what is really live.
import assert from 'node:assert/strict';

const namesOf = (objects) => objects.map(({ name, metadata }) => name ?? metadata.name).sort();

const findingsIn = ({ objects }) =>
  objects
    .flatMap(({ name, differences = [] }) =>
      differences
        .filter(({ path }) => path === '.')
        .map(({ kind, attention }) => `${name} ${kind}${attention ? '' : ', kept'}`),
    )
    .sort();

/** `listed` is what the deployer has now, and `live` what the cluster has. */
function expectedOf({ plan, listed, live }, { keepsList }) {
  const isLive = ({ metadata }) => namesOf(live).includes(metadata.name);
  const isKept = (each) => keepsList && (plan.marked.includes(each) || each.metadata.name === 'kept');
  return [...new Set([...plan.before, ...listed])]
    .flatMap((each) => {
      const listers = [listed, plan.moved].filter((list) => list.includes(each)).length;
      const { name } = each.metadata;
      if (!isLive(each)) return listers > 0 ? `${name} missing` : [];
      if (listers === 0) return `${name} extra${isKept(each) ? ', kept' : ''}`;
      return listers > 1 ? `${name} contested` : [];
    })
    .sort();
}

const afterwards = ({ plan, after }) => ({ plan, listed: plan.after, live: after });

export const OF_WHOLE_OBJECTS = {
  'all that Argo CD has taken from Helm is contested'({ moved }) {
    if (moved)
      assert.deepEqual(
        findingsIn(moved.diff),
        namesOf(Object.values(moved.live)).map((name) => `${name} contested`),
      );
  },

  'diff finds just the objects that were deleted by hand, or moved'({ deployer, reshaped }) {
    const { plan, before, diffBefore } = reshaped;
    assert.deepEqual(
      findingsIn(diffBefore),
      expectedOf({ plan, listed: plan.before, live: before }, deployer),
    );
  },

  'after the deploy, diff finds just the objects that are missing, left behind or contested'({
    deployer,
    reshaped,
  }) {
    if (!reshaped.deploy.failed)
      assert.deepEqual(findingsIn(reshaped.diffAfter), expectedOf(afterwards(reshaped), deployer));
  },

  'after a failed deploy, nothing that it has or had is called left behind'({ deployer, reshaped }) {
    if (reshaped.deploy.failed && deployer.keepsList)
      assert.deepEqual(
        findingsIn(reshaped.diffAfter).filter((each) => each.includes('extra')),
        [],
      );
  },

  'no command deletes what holds data, is in use, or owns a claim'({ reshaped: { plan, diffAfter } }) {
    const spared = namesOf([...plan.owners, ...plan.mounted]);
    for (const { kind, name, leftBehind, command } of diffAfter.objects)
      if (leftBehind && (spared.includes(name) || ['Secret', 'PersistentVolumeClaim'].includes(kind)))
        assert.equal(command, undefined);
  },

  'inventory names just what was made by hand, and agrees on the rest'({ deployer, reshaped }) {
    const { plan, deploy, after, inventory } = reshaped;
    if (deploy.failed) return;
    const having = (standing) => namesOf(inventory.objects.filter((each) => each.standing === standing));
    const byHand = [
      ...namesOf(after).filter((name) => name.startsWith('map-of-')),
      ...(plan.mounted.length > 0 ? ['reader'] : []),
      ...(plan.quota ? ['limits'] : []),
    ];
    assert.deepEqual(having('unmanaged'), byHand.sort());

    const expected = (kind) =>
      expectedOf(afterwards(reshaped), deployer)
        .filter((each) => each.includes(kind))
        .map((each) => each.split(' ')[0]);
    assert.deepEqual(having('contested'), expected('contested'));
    assert.deepEqual(having('left-behind'), deployer.keepsList ? expected('extra') : []);
  },
};

export const exercisedByWholeObjects = ({ diffAfter }) =>
  findingsIn(diffAfter).map((each) => `an object that is ${each.replace(/^\S+ /, '')}`);
