// Usage: node scripts/release/krew.js FOLDER REPOSITORY_URL TAG
// Writes checksums.txt and the krew manifest, fieldmend.yaml, for the archives in FOLDER.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { archiveName, programName } from './platforms.js';

const DESCRIPTION = `Shows what is live that you did not deploy, says whether a deploy will work,
and repairs what is in its way, for Helm, Argo CD, Flux, kubectl and Terraform.
Each change is forecast first, and can be undone.
`;

function fail(message) {
  console.error(message);
  process.exit(2);
}

const [folder, homepage, tag] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
if (!tag) fail('Usage: node scripts/release/krew.js FOLDER REPOSITORY_URL TAG');
if (tag !== `v${version}`) fail(`The tag is ${tag}, but package.json has the version ${version}.`);

const archives = readdirSync(folder)
  .sort()
  .flatMap((name) => {
    const [, os, arch] = /_([a-z]+)_([a-z\d]+)\.tar\.gz$/.exec(name) ?? [];
    if (name !== archiveName(version, os, arch)) return [];
    return {
      name,
      os,
      arch,
      sha256: createHash('sha256')
        .update(readFileSync(join(folder, name)))
        .digest('hex'),
    };
  });
if (archives.length === 0) fail(`${folder} holds no archive of version ${version}.`);

const manifest = {
  apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
  kind: 'Plugin',
  metadata: { name: 'fieldmend' },
  spec: {
    version: tag,
    homepage,
    shortDescription: 'Find and repair drift and stale field ownership',
    description: DESCRIPTION,
    platforms: archives.map(({ name, os, arch, sha256 }) => ({
      selector: { matchLabels: { os, arch } },
      uri: `${homepage}/releases/download/${tag}/${name}`,
      sha256,
      bin: programName(os),
    })),
  },
};
writeFileSync(join(folder, 'fieldmend.yaml'), dump(manifest, { lineWidth: -1 }));
writeFileSync(
  join(folder, 'checksums.txt'),
  archives.map(({ name, sha256 }) => `${sha256}  ${name}\n`).join(''),
);
