import { compare, figures, row, times } from './measure.js';
import { TYPES } from './seed.js';

const [TABLE, JSON_FORMAT, BARE] = ['fieldmend scan', 'fieldmend scan -o json', 'bare client'];
const [OTHER, KUBECTL] = ["the other build's scan", 'kubectl get -o json --show-managed-fields'];
const INVENTORY = 'fieldmend inventory';

export async function measureScan(bench) {
  const results = await compareScans(bench, {
    [INVENTORY]: () => bench.fieldmend(new RegExp(`\\b${bench.objects} deployed`), 'inventory', TYPES, '-A'),
    [KUBECTL]: () => bench.kubectl('get', TYPES, '-A', '-o', 'json', '--show-managed-fields'),
  });
  row("scan's speed against kubectl's", times(results[KUBECTL].seconds / results[TABLE].seconds));
  row("inventory's time against scan's", times(results[INVENTORY].seconds / results[TABLE].seconds));
  return results;
}

/** `small` is the result of `measureScan` on a tenth as many objects. */
export async function measureLargeScan(bench, small) {
  const large = await compareScans(bench);
  for (const name of [TABLE, JSON_FORMAT])
    row(`${name}, against a tenth as many`, times(large[name].seconds / small[name].seconds));
}

async function compareScans({ fieldmend, other, bare, objects, runs }, rivals) {
  const expected = new RegExp(`\\b${objects} fixable|"fixable": ?${objects}\\b`);
  const scan = (build, ...flags) => build(expected, 'scan', TYPES, '-A', ...flags);
  await scan(fieldmend);
  const results = await compare(runs, {
    [TABLE]: () => scan(fieldmend),
    [JSON_FORMAT]: () => scan(fieldmend, '-o', 'json'),
    ...(other && { [OTHER]: () => scan(other) }),
    [BARE]: () => bare('scan'),
    ...rivals,
  });
  console.log(`Scanning ${objects} objects, medians of ${runs}`);
  for (const [name, result] of Object.entries(results)) row(name, figures(result));
  row("scan's time against the bare client's", times(results[TABLE].seconds / results[BARE].seconds));
  if (other)
    row("scan's speed against the other build's", times(results[OTHER].seconds / results[TABLE].seconds));
  return results;
}
