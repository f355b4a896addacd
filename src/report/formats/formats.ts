export const FORMATS = ['table', 'wide', 'name', 'json', 'yaml', 'csv', 'markdown', 'html', 'patch'] as const;

export type Format = (typeof FORMATS)[number];
