/** With thousands separators. `toLocaleString` costs more to start than a whole table to print. */
export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(value: number, singular: string, plural = `${singular}s`): string {
  return `${number(value)} ${value === 1 ? singular : plural}`;
}

/** The first few, and how many more there are. */
export function someOf<Item>(
  items: readonly Item[],
  limit: number,
  nameOf: (item: Item) => string = String,
): string {
  const more = items.length > limit ? ` and ${number(items.length - limit)} more` : '';
  return items.slice(0, limit).map(nameOf).join(', ') + more;
}
