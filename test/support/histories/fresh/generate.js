// A manifest that one deployer installs once. What makes it odd is added when it is played, from the server's schema.
import { authorOf } from '../author.js';

/** `flags` differ by deployer, so each deployer has batches of its own. */
export function freshInstalls(installers) {
  const groups = Object.entries(installers).map(([name, { to }]) => ({
    name,
    flags: to ? ['--to', to] : [],
  }));
  return (seed) => {
    const author = authorOf(seed, 'fresh');
    const { name, flags } = groups[seed % groups.length];
    const manifest = author.manifestOf(author.someTraits(0.3));
    return { seed, flags, ref: author.ref, steps: [], installer: installers[name], name, author, manifest };
  };
}
