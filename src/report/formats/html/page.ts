import { createHash } from 'node:crypto';
import type { Report } from '../../model.js';
import { titleOf } from '../overview.js';
import { namesIn } from '../words.js';
import { client } from './client.js';
import { pageData } from './data.js';
import { markup, Markup } from './markup.js';
import { STYLE } from './style.js';
import { summary } from './summary.js';

const SCRIPT = `(${client.toString()})(document);`;

/** One file that fetches nothing, and whose policy lets only its own script and style apply. */
export function* renderHtml(report: Report): Iterable<string> {
  const names = namesIn(report);
  const policy = `default-src 'none'; script-src ${hash(SCRIPT)}; style-src ${hash(STYLE)}; base-uri 'none'; form-action 'none'`;
  const source = report.contexts.length > 0 ? report.contexts.join(', ') : 'files';
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>fieldmend: ${titleOf(report)} of ${source}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<h1>${titleOf(report)}</h1>
<p>fieldmend · ${source}${report.preview && ' · nothing was written'}</p>
<a href="#search">Search the objects</a>
</header>
<main>${summary(report, names)}
<section class="card">
<h2>Objects</h2>
<noscript><p>The list of objects needs JavaScript.</p></noscript>
<div id="filters"><input id="search" type="search" aria-label="Search" placeholder="Search names, paths and values"></div>
<p id="count" class="note" role="status"></p>
<div id="objects"></div>
<button id="more" type="button" hidden>Show more</button>
</section>
</main>
`.text;
  // With no `<` in it, nothing in the data can end its element.
  const data = JSON.stringify(pageData(report, names)).replaceAll('<', '\\u003c');
  yield `<script id="data" type="application/json">${data}</script>\n`;
  yield `<script>${SCRIPT}</script>\n</body>\n</html>\n`;
}

function hash(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
