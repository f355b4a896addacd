// A renderer writes into the folder that it builds, and embeds any file that a kustomization names. So each app is
// rendered from a copy of just the files that it reads, and only if those are all inside the checkout.
import { existsSync, rmSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readFile, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, posix, relative } from 'node:path';
import { loadAll } from 'js-yaml';
import { decodeText } from '../../input/index.js';
import { isObject, type Json } from '../../model/json/value.js';
import { isWithin, leadsOut, type Checkout } from './checkout.js';
import { NotRendered } from './renderer.js';

const KUSTOMIZATION = /(^|\/)(kustomization\.ya?ml|Kustomization)$/;
/** The keys whose values name files or folders, in a kustomization or the config of one of its plugins. */
const PATH_KEYS =
  /^(resources|bases|components|crds|configurations|generators|transformers|validators|patches(StrategicMerge)?|paths?|files|envs?|(additional)?valuesFiles?|chartHome|configHome|targetFilePath)$/i;
const PLUGIN_KEYS = /^(generators|transformers|validators)$/i;

/** The files of a checkout that one app reads. */
export class AppFiles {
  private readonly reached = new Set<string>();
  private readonly files = new Set<string>();

  /** `isLeftOut` tells the files that the app's controller never gets. */
  constructor(
    private readonly checkout: Checkout,
    private readonly isLeftOut: (path: string) => boolean = () => false,
  ) {}

  get paths(): string[] {
    return [...this.files];
  }

  has(path: string): boolean {
    return this.paths.some((file) => isWithin(path, file));
  }

  async read(path: string): Promise<string> {
    return this.checkout.links.has(path) ? '' : decodeText(await readFile(join(this.checkout.root, path)));
  }

  /** Adds a file or a folder, named from the folder `from`, and all that it names in turn. */
  async add(named: string, from = '.', arePlugins = false): Promise<void> {
    const { root, files, links, unusable } = this.checkout;
    const path = isAbsolute(named) ? named : posix.join(from, named).replace(/\/$/, '');
    // Not all that is called `path` is a file: /spec/replicas is a place in an object.
    if (isAbsolute(path) && !existsSync(path)) return;
    if (leadsOut(path) || named.startsWith('file:'))
      throw new NotRendered(`it reads ${named}, which leads out of the checkout`);
    const key = `${path} ${arePlugins ? from : ''}`;
    if (this.reached.has(key)) return;
    this.reached.add(key);

    const touches = (other: string) =>
      (isWithin(path, other) || isWithin(other, path)) && !this.isLeftOut(other);
    for (const [other, why] of unusable) if (touches(other)) throw new NotRendered(`${other} ${why}`);
    for (const [link, target] of links) {
      if (!touches(link)) continue;
      this.files.add(link);
      await this.add(isWithin(link, path) ? target + path.slice(link.length) : target);
    }
    for (const file of files.filter((each) => isWithin(path, each) && !this.isLeftOut(each))) {
      this.files.add(file);
      const isPlugin = arePlugins && /\.(ya?ml|json)$/.test(file);
      if (!KUSTOMIZATION.test(file) && !isPlugin) continue;
      // Paths count from where a file is, even if it is a symlink. Those of a plugin count from the kustomization that uses it.
      const text = decodeText(await readFile(join(root, file)));
      await this.addNamedIn(documentsIn(text), KUSTOMIZATION.test(file) ? posix.dirname(file) : from);
    }
  }

  private async addNamedIn(value: Json, from: string, key = ''): Promise<void> {
    if (Array.isArray(value)) for (const item of value) await this.addNamedIn(item, from, key);
    else if (isObject(value))
      for (const [name, item] of Object.entries(value)) await this.addNamedIn(item, from, name);
    else if (typeof value !== 'string' || !PATH_KEYS.test(key)) return;
    else if (PLUGIN_KEYS.test(key) && /[\n{]/.test(value)) await this.addNamedIn(documentsIn(value), from);
    else
      await this.add(
        /^files$/i.test(key) ? value.replace(/^[^=]*=/, '') : value,
        from,
        PLUGIN_KEYS.test(key),
      );
  }

  /** Runs `work` on a private copy, and removes that. */
  async inCopy<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const { root, links } = this.checkout;
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'fieldmend-')));
    const remove = () => rmSync(folder, { recursive: true, force: true });
    process.once('exit', remove);
    try {
      for (const path of this.files) {
        const [file, target] = [join(folder, path), links.get(path)];
        await mkdir(dirname(file), { recursive: true });
        if (target === undefined) await copyFile(join(root, path), file);
        else await symlink(relative(dirname(file), join(folder, target)), file);
      }
      return await work(folder);
    } catch (error) {
      throw error instanceof NotRendered
        ? new NotRendered(error.message.replaceAll(`${folder}/`, '').replaceAll(folder, '.'))
        : error;
    } finally {
      process.off('exit', remove);
      await rm(folder, { recursive: true, force: true });
    }
  }
}

/** Nothing for a text that is not YAML. The renderer's own error will say what is wrong with it. */
export function documentsIn(text: string): Json[] {
  try {
    return loadAll(text, undefined, { json: true }) as Json[];
  } catch {
    return [];
  }
}
