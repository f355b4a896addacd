import type { ObjectData, PageData } from './data.js';

// The little of the DOM that the script uses. TypeScript's own DOM types would be global to the whole program.
interface Element {
  className: string;
  textContent: string;
  value: string;
  hidden: boolean;
  append(...children: (Element | string)[]): void;
  replaceChildren(...children: Element[]): void;
  addEventListener(event: string, listener: () => void, options?: { once: boolean }): void;
  setAttribute(name: string, value: string): void;
}

interface Document {
  createElement(tag: string): Element;
  getElementById(id: string): Element;
}

/**
 * Runs in the browser: the page holds this function's source, so it may use nothing outside itself.
 * Data enters the page only as text nodes, and only the rows that are asked for are built.
 */
export function client(document: Document): void {
  const PAGE_SIZE = 100;
  const OPEN_AT_FIRST = 5;
  const byId = (id: string) => document.getElementById(id);
  const data = JSON.parse(byId('data').textContent) as PageData;
  const fieldTexts = data.fields.map((cells) => cells.join(' ').toLowerCase());
  const entries = data.objects.map((object) => ({
    object,
    text: [object.title, object.status, object.handover, ...object.notes, ...object.diff]
      .join('\n')
      .toLowerCase(),
  }));
  let matches: ObjectData[] = [];
  let shown = 0;

  function element(tag: string, className: string, ...children: (Element | string | Element[])[]): Element {
    const made = document.createElement(tag);
    made.className = className;
    // One by one: a list may be longer than arguments can be.
    for (const child of children.flat()) made.append(child);
    return made;
  }

  function folded(className: string, summary: Element, build: () => Element): Element {
    const details = element('details', className, summary);
    details.addEventListener('toggle', () => details.append(build()), { once: true });
    return details;
  }

  function fieldTable({ fields }: ObjectData): Element {
    const row = (tag: string, cells: string[]) =>
      element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
    const rows = fields.map((index) => row('td', data.fields[index] ?? []));
    const head = row('th', ['Field', 'Manager', 'Class', 'Action', 'Outcome']);
    return element('div', 'scroll', element('table', 'fields', head, rows));
  }

  function body(object: ObjectData): Element {
    const lineClass = (line: string) => (line[0] === '-' ? 'removed' : line[0] === '+' ? 'added' : '');
    const diff = object.diff.map((line) => element('span', lineClass(line), line));
    const notes = object.notes.map((note) => element('p', '', note));
    const made = element('div', 'body', diff.length > 0 ? element('pre', 'diff', diff) : [], notes);
    if (object.fields.length > 0) {
      made.append(
        folded('', element('summary', '', `Fields (${object.fields.length})`), () => fieldTable(object)),
      );
    }
    return made;
  }

  function row(object: ObjectData, index: number): Element {
    const summary = element(
      'summary',
      '',
      element('strong', '', object.title),
      element('span', `badge ${object.status}`, object.status),
      ...object.badges.map((badge) => element('span', 'badge', badge)),
      element('span', 'handover', object.handover),
    );
    const made = folded('object', summary, () => body(object));
    if (index < OPEN_AT_FIRST && object.diff.length > 0) made.setAttribute('open', '');
    return made;
  }

  function showMore(): void {
    byId('objects').append(
      ...matches.slice(shown, shown + PAGE_SIZE).map((object, index) => row(object, shown + index)),
    );
    shown = Math.min(shown + PAGE_SIZE, matches.length);
    byId('more').hidden = shown === matches.length;
    const [found, all] = [matches, entries].map(({ length }) => length.toLocaleString('en-US'));
    byId('count').textContent =
      `${found ?? ''} of ${all ?? ''} match${shown < matches.length ? `; the first ${shown} are shown` : ''}`;
  }

  const filters = Object.keys(data.objects[0]?.facets ?? {}).map((facet) => {
    const values = [...new Set(data.objects.flatMap(({ facets }) => facets[facet] ?? []))].sort();
    // An option's value is its position, since a name can be any string, the empty one too.
    const options = [`Any ${facet}`, ...values].map((text, index) => {
      const option = element('option', '', text);
      option.value = String(index - 1);
      return option;
    });
    const select = element('select', '', options);
    select.setAttribute('aria-label', facet);
    select.addEventListener('change', search);
    if (values.length > 0) byId('filters').append(select);
    return { facet, chosen: () => values[Number(select.value)] };
  });

  function search(): void {
    const words = byId('search').value.toLowerCase().split(/\s+/).filter(Boolean);
    let found = entries;
    for (const { facet, chosen } of filters) {
      const value = chosen();
      if (value !== undefined) found = found.filter(({ object }) => object.facets[facet]?.includes(value));
    }
    for (const word of words) {
      const inField = fieldTexts.map((text) => text.includes(word));
      found = found.filter(
        ({ object, text }) => text.includes(word) || object.fields.some((index) => inField[index]),
      );
    }
    matches = found.map(({ object }) => object);
    shown = 0;
    byId('objects').replaceChildren();
    showMore();
  }

  byId('search').addEventListener('input', search);
  byId('more').addEventListener('click', showMore);
  search();
}
