// Reads the terminal sessions out of a page of the manual, and compares them with what is really printed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect } from 'vitest';
import { PROJECT_ROOT } from './run-cli.js';

/** Blocks that are no terminal session: a config or workflow, and the README's installation, which test/packaging runs. */
const UNRUN = ['yaml', 'bash'];

/**
 * A page's sections, by heading. `steps` are the commands of its `console` blocks, each with the output shown;
 * `message` is its `text` block.
 */
export function readSections(page) {
  const sections = [];
  for (const token of marked.lexer(readFileSync(join(PROJECT_ROOT, page), 'utf8'))) {
    if (token.type === 'heading') sections.push({ title: token.text, steps: [] });
    const section = sections.at(-1);
    if (token.type !== 'code') continue;
    if (token.lang === 'text') section.message = token.text;
    else if (token.lang === 'console') section.steps.push(...stepsOf(token.text));
    else if (!UNRUN.includes(token.lang))
      throw new Error(`${page}: no test would read the "${token.lang}" block under "${section.title}"`);
  }
  return sections;
}

function stepsOf(block) {
  const [before, ...steps] = block.split(/^\$ /m);
  if (before) throw new Error(`This is the output of no command: ${before}`);
  return steps.map((step) => {
    const [command, ...output] = step.split('\n');
    const words = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
    return { command, words, shown: output.join('\n').trim() || '...' };
  });
}

const comparable = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\d(T[\d:]+Z)?/g, 'DATE')
    .replace(/\b[\da-f]{8}\b/g, 'ID')
    .replace(/\s+/g, ' ')
    .trim();
const escaped = (text) => text.replace(/[^\w\s]/g, '\\$&');

/** What is shown must be all that was printed, where `...` stands for anything. Spacing, dates and run ids may differ. */
export function expectShown(printed, shown) {
  const parts = shown.split(/(?<!\S)\.\.\.(?!\S)/).map((part) => escaped(comparable(part)));
  expect(comparable(printed), printed).toMatch(new RegExp(`^${parts.join('.*')}$`));
}
