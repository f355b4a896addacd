import { Excerpt, tooLong, type Piece } from './excerpt.js';
import { LIMITS, Malformed } from './malformed.js';
import { parseYamlExcerpt } from './yaml-parse.js';

const MARKER = /^(?:---|\.\.\.)(?=\s)/;
const ITEMS_KEY = /^(["']?)items\1[ \t]*:\s+(?:#.*\n)?$/;
const HELM_SOURCE = /^# Source: (\S+)/;
const IDENTITY_KEY = /^(kind|metadata):\s/;

/** What Helm prints among the manifests while it fetches a chart or its dependencies. */
const HELM_PROGRESS = new RegExp(
  `^(?:${[
    String.raw`Pulled: \S+`,
    String.raw`Digest: \w+:\w+`,
    String.raw`Saving \d+ charts`,
    String.raw`Downloading \S+ from repo \S+`,
    String.raw`Dependency \S+ did not declare a repository\..*`,
    'Deleting outdated charts',
    'Getting updates for unmanaged Helm repositories.*',
    'Hang tight while we grab the latest.*',
    String.raw`\.\.\.Successfully got an update from .*`,
    String.raw`Update Complete\..*`,
  ].join('|')})\\s*$`,
);

/** Cuts a YAML stream into documents, and a block list of objects into its items, by indentation. */
export class YamlSplitter {
  private pieces: Piece[] = [];
  private unfinishedLine = '';
  private document: Excerpt | undefined;
  /** `expected`: the next line may start the list. `over`: the rest of the document is parsed whole. */
  private splitting: 'possible' | 'expected' | 'over' = 'expected';
  private list: { indent: number; line: number; item: Excerpt } | undefined;
  private template: string | undefined;
  private identityKeys = new Map<string, number>();

  constructor(private line: number) {}

  push(text: string): Piece[] {
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      this.readLine(this.unfinishedLine + text.slice(start, end + 1));
      [this.unfinishedLine, start] = ['', end + 1];
      this.line++;
    }
    this.unfinishedLine += text.slice(start);
    if (this.unfinishedLine.length > LIMITS.excerptLength) throw tooLong(this.line);
    return this.pieces.splice(0);
  }

  end(): Piece[] {
    if (this.unfinishedLine) this.readLine(`${this.unfinishedLine}\n`);
    this.endDocument();
    return this.pieces.splice(0);
  }

  private readLine(text: string): void {
    // Files joined with cat keep each one's byte order mark.
    if (text.startsWith('\uFEFF')) text = text.slice(1);
    if (HELM_PROGRESS.test(text)) text = '#\n';
    if (MARKER.test(text)) {
      this.endDocument();
      text = text.slice(3).trimStart();
    }
    const indent = text.search(/\S/);
    if (indent < 0 || text[indent] === '#' || (!this.document && text.startsWith('%'))) {
      if (!this.document) this.template = HELM_SOURCE.exec(text)?.[1] ?? this.template;
      (this.list?.item ?? this.document)?.add(text);
      return;
    }
    const document = (this.document ??= new Excerpt(this.line));
    const startsItem = text[indent] === '-' && /\s/.test(text.charAt(indent + 1));

    if (this.list && indent <= this.list.indent) this.endItem(startsItem && indent === this.list.indent);
    if (this.splitting === 'expected') {
      this.splitting = 'possible';
      if (startsItem) this.startList(document, indent);
    }
    (this.list?.item ?? document).add(text);
    if (indent === 0 && !this.list) this.noteTopLevelKey(text);
  }

  private startList(document: Excerpt, indent: number): void {
    if (parseYamlExcerpt(document).hasAnchors) this.splitting = 'over';
    else this.list = { indent, line: this.line, item: new Excerpt(this.line) };
  }

  private endItem(more: boolean): void {
    const { list, document } = this;
    if (!list || !document) return;
    const { value, hasAnchors } = parseYamlExcerpt(list.item);
    if (!hasAnchors) {
      const items = Array.isArray(value) ? value : [value];
      for (const item of items) this.pieces.push({ role: 'item', value: item, line: list.item.line });
      if (more) {
        list.item = new Excerpt(this.line);
        return;
      }
    }
    if (hasAnchors) {
      document.skip(list.line, list.item.line);
      document.add(list.item.text);
    } else {
      // A placeholder keeps the document a list, so that what follows is judged as it would have been.
      document.skip(list.line + 1, this.line);
      document.add(`${' '.repeat(list.indent)}- null\n`);
    }
    [this.list, this.splitting] = [undefined, 'over'];
  }

  private noteTopLevelKey(text: string): void {
    if (this.splitting === 'possible' && ITEMS_KEY.test(text)) this.splitting = 'expected';
    const key = IDENTITY_KEY.exec(text)?.[1];
    if (key === undefined) return;
    this.identityKeys.set(key, (this.identityKeys.get(key) ?? 0) + 1);
    // Read as duplicate keys, `kubectl get -o yaml >> dump` would silently lose all objects but the last.
    if (['kind', 'metadata'].every((name) => (this.identityKeys.get(name) ?? 0) > 1)) {
      const problem = 'kind and metadata appear a second time in one YAML document';
      throw new Malformed(this.line, problem, 'Put a line of --- between the objects.');
    }
  }

  private endDocument(): void {
    this.endItem(false);
    if (this.document) {
      const { value } = parseYamlExcerpt(this.document);
      this.pieces.push({ role: 'document', value, line: this.document.line, template: this.template });
    }
    [this.document, this.splitting] = [undefined, 'expected'];
    this.identityKeys.clear();
  }
}
